import { setTimeout } from "node:timers/promises";
import { fleetOf } from "@/test/fleet";
import { stamped, verified } from "@/test/records";
import { startWorkbench, type Workbench } from "@/test/workbench";
import type { Figure } from "./figure";
import { FLEET, fill, now } from "./history";
import { signIn } from "./http";
import { databases } from "./stores";
import { formatMs, inTurn, median, timeMs } from "./timing";

const ENTRIES = 1_000_000;
const DAYS = 90;
const ROUNDS = 30;
// Its midnight is six hours from UTC's, so each week's end is counted from rows.
const ZONE = "America/Chicago";
const TRIAL = { outcomes: 100_000, limitMs: 10_000, fields: { approvalFrom: 5, bars: { 2: 0.6 } } };
const SINGLE_COMMITS = 2_000;

const { largest } = fleetOf(FLEET);

export async function* measure(): AsyncGenerator<Figure> {
  for await (const { name, create } of databases()) {
    const store = await create();
    const workbench = await startWorkbench(store, { args: ["--no-worker"] });
    try {
      await fill(workbench, ENTRIES, DAYS);
      for (const part of [pages, trial, singleCommits])
        for await (const figure of part(workbench)) yield { ...figure, what: `${name}: ${figure.what}` };
    } finally {
      await workbench.stop().then(store.remove);
    }
  }
}

function write({ client }: Workbench): Promise<unknown> {
  const records = verified(1, "passed", { cohort: largest.cohorts[0] });
  return client.sendEvidence(stamped(records, largest.project, now()) as never);
}

async function* pages(workbench: Workbench): AsyncGenerator<Figure> {
  const load = await signIn(workbench);
  const times = await inTurn(
    {
      write: () => write(workbench),
      list: () => load("/verification"),
      UTC: () => load("/overview"),
      [ZONE]: () => load("/overview", ZONE),
    },
    { rounds: ROUNDS },
  );
  for (const zone of ["UTC", ZONE] as const) {
    yield {
      what: `the overview of 4 weeks in ${zone}, against Verification's first page`,
      measured: formatMs(median(times[zone])),
      against: formatMs(median(times.list)),
      ratio: median(times[zone]) / median(times.list),
      target: { atMost: 2 },
    };
  }
}

async function* trial(workbench: Workbench): AsyncGenerator<Figure> {
  const { client } = workbench;
  let outcomes = 0;
  for await (const { allTime } of client.each("cohorts", { project: largest.project }))
    outcomes += allTime.included;
  if (outcomes < TRIAL.outcomes) throw new Error(`The largest project has only ${outcomes} outcomes.`);
  const alone = await timeMs(() => client.tryPolicy(largest.project, TRIAL.fields));
  yield {
    what: `a trial over ${outcomes} outcomes`,
    measured: formatMs(alone),
    against: formatMs(TRIAL.limitMs),
    ratio: alone / TRIAL.limitMs,
    target: { atMost: 1 },
  };

  let isOver = false;
  const trying = client.tryPolicy(largest.project, TRIAL.fields).finally(() => {
    isOver = true;
  });
  const waits = [];
  for (; !isOver; await setTimeout(20)) waits.push(await timeMs(() => write(workbench)));
  await trying;
  yield {
    what: `the longest of ${waits.length} writes to that project during a trial, against the trial`,
    measured: formatMs(Math.max(...waits)),
    against: formatMs(alone),
    ratio: Math.max(...waits) / alone,
  };
}

/** A replay takes a step for each commit, so a history that came one record at a time costs more for each outcome. */
async function* singleCommits({ client }: Workbench): AsyncGenerator<Figure> {
  await client.createProject({ key: "single" });
  for (let sent = 0; sent < SINGLE_COMMITS; sent++)
    await client.sendEvidence(stamped(verified(1, sent % 8 ? "passed" : "failed"), "single", now()) as never);
  const { took } = await inTurn({ took: () => client.tryPolicy("single", TRIAL.fields) }, { rounds: 5 });
  const scaled = (median(took) * TRIAL.outcomes) / SINGLE_COMMITS;
  yield {
    what: `a trial over ${SINGLE_COMMITS} outcomes that each had a commit, scaled to ${TRIAL.outcomes}`,
    measured: formatMs(scaled),
    against: formatMs(TRIAL.limitMs),
    ratio: scaled / TRIAL.limitMs,
  };
}
