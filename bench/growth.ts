// Every page, with ten times as many of one thing.

import { ids } from "@/server/contract/ids";
import { chunked } from "@/server/lib/collections";
import { attempt, COHORT, goal, proof, type Sendable, stamped, verification, verified } from "@/test/records";
import { startWorkbench } from "@/test/workbench";
import { repeated, scanWith } from "./batches";
import type { Figure } from "./figure";
import { now } from "./history";
import { signIn } from "./http";
import { databases } from "./stores";
import { formatMs, inTurn, median } from "./timing";

const PROJECT = "shop";
const COMMIT = "9f2c1e7".padEnd(40, "0");
const ROUNDS = 7;

/** The usual number of each, and the records that make so many. */
const THINGS: Record<string, [usual: number, make: (count: number) => Sendable[]]> = {
  // A tenth have never been proved, a tenth fail, and all that ran are rounds of the one attempt.
  goals: [
    300,
    (count) =>
      repeated(count, (index) => [
        goal(`g${index}`),
        index % 10 > 0 ? proof(`g${index}`, COMMIT, index % 10 > 1 ? "passed" : "failed") : [],
      ]),
  ],
  findings: [500, (count) => [scanWith(0), scanWith(count)]],
  rounds: [300, (count) => repeated(count, (index) => verification("first", "passed", { round: index + 1 }))],
  cohorts: [
    500,
    (count) => repeated(count, (index) => verified(1, "passed", { cohort: { model: `m${index}` } })),
  ],
  projects: [30, (count) => repeated(count, (index) => ({ ...attempt("a"), project: `team-${index}` }))],
};

const PAGES = [
  ...[
    "overview",
    "attention",
    "findings",
    "missions",
    "proofs",
    "verification",
    "autonomy",
    "activity",
    "changes",
  ],
  ...[
    "search?q=first",
    "compare",
    "settings/status",
    "settings/projects",
    "settings/policy",
    "settings/retention",
  ],
  `verification/${ids.attempt(PROJECT, "first")}`,
  `autonomy/${ids.cohort(PROJECT, COHORT)}`,
  `proofs/${ids.goal(PROJECT, "works")}`,
];

export async function* measure(): AsyncGenerator<Figure> {
  for await (const { name, create } of databases()) {
    for (const [thing, [usual, make]] of Object.entries(THINGS)) {
      const stops: (() => Promise<unknown>)[] = [];
      const start = async (count: number): ReturnType<typeof signIn> => {
        const store = await create();
        const workbench = await startWorkbench(store, { args: ["--no-worker"] });
        stops.push(() => workbench.stop().then(store.remove));
        const first = [
          attempt("first", { commit: COMMIT }),
          goal("works"),
          proof("works", COMMIT, "passed"),
          verified(60),
        ];
        for (const records of chunked(stamped([first, make(count)], PROJECT, now()), 1000))
          await workbench.client.sendEvidence(records as never);
        return signIn(workbench);
      };
      try {
        const [few, many] = [await start(usual), await start(10 * usual)];
        const pages = [];
        for (const page of PAGES) {
          const took = await inTurn(
            { few: () => few(`/${page}`), many: () => many(`/${page}`) },
            { rounds: ROUNDS },
          );
          pages.push({
            page: page.replace(/\w{3}_\w+$/, "ID"),
            few: median(took.few),
            many: median(took.many),
          });
        }
        const worstFirst = pages.toSorted((a, b) => b.many / b.few - a.many / a.few);
        // The worst, and any other that misses.
        for (const { page, ...ms } of worstFirst.filter(
          (each, place) => place === 0 || each.many > 3 * each.few,
        )) {
          yield {
            what: `${name}: /${page} with ${10 * usual} ${thing}, against ${usual}`,
            measured: formatMs(ms.many),
            against: formatMs(ms.few),
            ratio: ms.many / ms.few,
            target: { atMost: 3 },
          };
        }
      } finally {
        for (const stop of stops) await stop();
      }
    }
  }
}
