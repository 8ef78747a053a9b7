import { ids } from "@/server/contract/ids";
import { formatTime } from "@/server/lib/time";
import { fleetOf, RARE } from "@/test/fleet";
import { seeded } from "@/test/random";
import { stamped, verified } from "@/test/records";
import { startWorkbench, type Workbench } from "@/test/workbench";
import type { Figure } from "./figure";
import { FLEET, fill, type History, now } from "./history";
import { signIn } from "./http";
import { databases } from "./stores";
import { formatMs, median, percentile, timeMs } from "./timing";

const FEW = 10_000;
const MANY = { PostgreSQL: Number(process.env.BENCH_ENTRIES ?? 1_000_000), Embedded: 200_000 };
const ROUNDS = 40;
const WARM_UPS = 3;
const PAGES_TURNED = 10;

/** Each view, with a filter that only the oldest records match. */
const VIEWS = {
  attention: `agent=${RARE.cohort.agent}`,
  missions: `mission=${RARE.mission}`,
  proofs: "state=flaky",
  verification: `agent=${RARE.cohort.agent}`,
  autonomy: `agent=${RARE.cohort.agent}`,
  findings: "severity=critical",
  activity: `agent=${RARE.cohort.agent}`,
};

export type Filled = { workbench: Workbench; history: History };
type Pages = Record<string, () => Promise<string>>;

export async function* measure(): AsyncGenerator<Figure> {
  for await (const { name, create } of databases()) {
    const stops: (() => Promise<unknown>)[] = [];
    const start = async (): Promise<Workbench> => {
      const store = await create();
      const workbench = await startWorkbench(store, { args: ["--no-worker"] });
      stops.push(() => workbench.stop().then(store.remove));
      return workbench;
    };
    const filled = async (entries: number): Promise<Filled> => {
      const workbench = await start();
      const history = await fill(workbench, entries);
      const seconds = Math.round((history.until - history.from) / 1e6);
      console.error(`${name}: ${history.entries} entries, in ${seconds} s`);
      return { workbench, history };
    };
    try {
      yield* compare(name, await filled(MANY[name]), await filled(FEW), await start());
    } finally {
      for (const stop of stops) await stop();
    }
  }
}

export async function* compare(
  database: string,
  many: Filled,
  few: Filled,
  empty: Workbench,
  rounds = ROUNDS,
): AsyncGenerator<Figure> {
  const [long, short] = [await pagesOf(many), await pagesOf(few)];
  const load = await signIn(empty);
  const cases = Object.keys(long).map((name) => ({
    name,
    many: [] as number[],
    few: [] as number[],
    empty: [] as number[],
  }));
  for (let round = -WARM_UPS; round < rounds; round++) {
    for (const each of [many, few]) await keepWorking(each.workbench);
    for (const { name, ...times } of cases) {
      const works = {
        many: long[name],
        few: short[name],
        empty: name.endsWith("first page") && (() => load("/search")),
      };
      for (const side of ["many", "few", "empty"] as const) {
        const work = works[side];
        const took = work && (await timeMs(work));
        if (took && round >= 0) times[side].push(took);
      }
    }
  }
  const figure = (what: string, measured: number, against: number, atMost: number): Figure => ({
    what: `${database}: ${what}`,
    measured: formatMs(measured),
    against: formatMs(against),
    ratio: measured / against,
    target: { atMost },
  });
  for (const each of cases)
    yield figure(
      `${each.name}, p95, long history against short`,
      percentile(each.many, 95),
      percentile(each.few, 95),
      1.5,
    );
  for (const past of cases.filter(({ name }) => name.endsWith("past instant"))) {
    const present = cases.find(({ name }) => name === past.name.replace("past instant", "first page"));
    yield figure(
      `${past.name}, p50, against the present`,
      median(past.many),
      median(present?.many ?? []),
      1.5,
    );
  }
  for (const each of cases.filter(({ empty }) => empty.length > 0))
    yield figure(`${each.name}, p50, against an empty page`, median(each.many), median(each.empty), 3);
}

const { largest } = fleetOf(FLEET);

/** So that no round finds the ledger as the last one left it. */
function keepWorking({ client }: Workbench): Promise<unknown> {
  const records = largest.cohorts.slice(0, 5).map((cohort) => verified(1, "passed", { cohort }));
  return client.sendEvidence(stamped(records, largest.project, now()) as never);
}

async function pagesOf({ workbench, history: { from, until } }: Filled): Promise<Pages> {
  const load = await signIn(workbench);
  const random = seeded(1);
  const along = (share: number): string => formatTime(Math.round(from + share * (until - from)));
  // A new one each time, so that nothing read for the last is of use.
  const past = (): string => `at=${along(0.25 + random.next() / 2)}`;
  const pages: Pages = {};

  for (const [view, rare] of Object.entries(VIEWS)) {
    const byTime = ["verification", "findings", "activity"].includes(view);
    let deep = `/${view}${byTime ? `?until=${along(0.5)}` : ""}`;
    for (let turned = 0; turned < (byTime ? 1 : PAGES_TURNED); turned++) {
      const next = /href="(\/\w+\?[^"]*cursor=[^"]+)"/.exec(await load(deep))?.[1];
      deep = next?.replaceAll("&amp;", "&") ?? deep;
    }
    pages[`${view}, first page`] = () => load(`/${view}`);
    pages[`${view}, deep page`] = () => load(deep);
    pages[`${view}, rare filter`] = () => load(`/${view}?${rare}`);
    pages[`${view}, past instant`] = () => load(`/${view}?${past()}`);
  }
  for (const view of ["verification", "findings", "activity", "search"])
    pages[`${view}, rare word`] = () => load(`/${view}?q=${RARE.word}`);

  const { project, cohorts } = largest;
  const oldest = async (list: "findings" | "activity"): Promise<string | undefined> =>
    (await workbench.client.list(list, { project, sort: "-time", limit: 1 })).items[0]?.id;
  const details = {
    missions: ids.mission(project, RARE.mission),
    proofs: ids.goal(project, "builds"),
    verification: ids.attempt(project, RARE.attempt),
    autonomy: cohorts[0] && ids.cohort(project, cohorts[0]),
    findings: await oldest("findings"),
    activity: await oldest("activity"),
  };
  for (const [view, id] of Object.entries(details)) {
    pages[`${view}, detail`] = () => load(`/${view}/${id}`);
    pages[`${view}, past detail`] = () => load(`/${view}/${id}?${past()}`);
  }
  return pages;
}
