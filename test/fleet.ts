import type { Dimensions } from "@/server/contract/records/attempt";
import type { Micros } from "@/server/lib/time";
import { seeded } from "./random";
import { attempt, freshId, goal, proof, type Sendable, stamped, verification } from "./records";

export type Team = { project: string; share: number; cohorts: Dimensions[]; later: Sendable[] };

const GOALS = ["builds", "signs-in", "checks-out", "exports"];
const COHORTS_A_BATCH = 40;

/** What only the first records of the largest project have, so that a filter for it matches nothing newer. */
export const RARE = {
  cohort: {
    resource: "archive",
    capability: "migrate",
    agent: "retired",
    model: "old",
    harness: "1",
    config: null,
  },
  attempt: "quarantine-cleanup",
  word: "quarantine",
  mission: "the-first-mission",
};

/** A seeded, made-up history of projects of very different sizes. Its first batches bring in every cohort. */
export function fleetOf({ projects, cohorts }: { projects: number; cohorts: number }) {
  const random = seeded(8);
  const weights = Array.from({ length: projects }, (_, rank) => (rank + 1) ** -1.5);
  const total = (power: number) => weights.reduce((sum, weight) => sum + weight ** power, 0);
  const teams = weights.map(
    (weight, rank): Team => ({
      project: `team-${rank + 1}`,
      share: weight / total(1),
      cohorts: [],
      later: [],
    }),
  );
  const largest = teams[0]!;
  const weighted = (shareOf: (rank: number) => number) => {
    let left = random.next();
    for (const [rank, team] of teams.entries()) {
      left -= shareOf(rank);
      if (left < 0) return team;
    }
    return largest;
  };
  for (let made = 0; made < cohorts - 1; made++) {
    const team = teams[made] ?? weighted((rank) => Math.sqrt(weights[rank]!) / total(0.5));
    const count = team.cohorts.length;
    team.cohorts.push({
      agent: `agent-${count % 4}`,
      model: `model-${(count >> 2) % 4}`,
      capability: `capability-${(count >> 4) % 3}`,
      resource: `service-${Math.floor(count / 48)}`,
      harness: "1",
      config: null,
    });
  }

  const commit = () => random.next().toString(16).slice(2, 14).padEnd(40, "0");
  const work = (cohort: Dimensions, fields: object = {}) => {
    const id = freshId("a");
    const title = `Change ${id} to ${cohort.resource}`;
    return [
      attempt(id, { cohort, title, ...fields }),
      verification(id, random.chance(0.8) ? "passed" : "failed"),
    ];
  };
  const mission = (key: string) => [
    { type: "mission", id: freshId("m"), mission: key, title: `Mission ${key}`, status: "complete" },
    { type: "log", id: freshId("l"), mission: key, key: "start", events: [{ name: "started" }] },
  ];

  /** One piece of work. What ends it may wait for the team's next batch, which leaves closed rows behind. */
  function step(team: Team, cohort: Dimensions): Sendable {
    const draw = random.next();
    if (draw < 0.002) return mission(freshId("mission-"));
    if (draw < 0.1) return proof(random.pick(GOALS), commit(), random.chance(0.95) ? "passed" : "failed");
    if (draw < 0.15) {
      const workItem = freshId("item-");
      team.later.push(work(cohort, { workItem, try: 2 }));
      return attempt(freshId("a"), { cohort, workItem, result: "blocked" });
    }
    const [made, checked] = work(cohort);
    if (draw > 0.4) return [made!, checked!];
    team.later.push(checked!);
    return made!;
  }

  return {
    teams,
    largest,

    *first(now: () => Micros): Generator<object[]> {
      const { cohort, attempt: id } = RARE;
      const title = `Deleted the ${RARE.word} folder`;
      const critical = attempt(id, {
        cohort,
        title,
        mission: RARE.mission,
        result: "failed",
        critical: true,
      });
      yield stamped([critical, verification(id, "failed"), mission(RARE.mission)], largest.project, now());
      for (const { project, cohorts: own } of teams) {
        const goals = GOALS.map((key) => [
          goal(key, { resource: "service-0" }),
          proof(key, commit(), "passed"),
        ]);
        yield stamped([goals, mission("launch"), own.map((each) => work(each))], project, now());
      }
    },

    /** About this many records, of one project. */
    next(size: number, now: Micros): object[] {
      // Turn about, a batch leaves work open and the next ends it, so that larger batches leave little more open.
      const ending = teams.find(({ later }) => later.length > 0);
      const team = ending ?? weighted((rank) => teams[rank]!.share);
      const busy = Array.from({ length: COHORTS_A_BATCH }, () => random.pick(team.cohorts));
      const records = stamped(team.later.splice(0), team.project, now);
      while (records.length < size)
        records.push(...stamped([step(team, random.pick(busy))], team.project, now));
      if (ending) records.push(...stamped(team.later.splice(0), team.project, now));
      return records;
    },

    /** Ends the work that is open, so that a longer history has no more of it than a shorter one. */
    *last(now: () => Micros): Generator<object[]> {
      for (const team of teams) {
        const green = GOALS.map((key) => proof(key, commit(), "passed"));
        yield stamped([team.later.splice(0), green], team.project, now());
      }
    },
  };
}
