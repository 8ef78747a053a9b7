import type { Mark } from "@/db/schema/reliability";
import { DEFAULT_POLICY as policy } from "@/server/contract/policy";
import { HOUR } from "@/server/lib/time";
import { levelBar } from "@/server/rules/autonomy/bars";
import { type Case, decide, startingLevel } from "@/server/rules/autonomy/decide";
import { emptyTally, WINDOW_OUTCOMES } from "@/server/rules/reliability/window";
import { type Random, seeded } from "@/test/random";
import { COHORT } from "@/test/records";
import type { Part } from "./figure";
import { median, percentile } from "./timing";

const COHORTS = 1_000;
const OUTCOMES = 500;
const STEADY_RATES = [0.65, 0.8, 0.9];
// A point under each bar, and a tenth of a point, which is as near to the worst case as matters.
const NEAR_RATES = [2, 3, 4].flatMap((level) =>
  [0.01, 0.001].map((gap) => Number((levelBar(level, policy) - gap).toFixed(3))),
);
const FALL = { from: 0.98, to: 0.5, after: 300, safeLevel: 2 };
const TARGET = { shareAbove: 0.01, outcomesToFall: 8 };

/** The level at which each outcome was worked, with one outcome an hour and every proposal approved at once. */
function levelsOf(rateAt: (index: number) => number, random: Random): number[] {
  const none = { count: 0, latest: null };
  const allTime = emptyTally();
  let earned = startingLevel(policy, false);
  let marks: Mark[] = [];
  return Array.from({ length: OUTCOMES }, (_, index) => {
    const { level } = earned;
    const [now, outcome]: Mark = [index * HOUR, random.chance(rateAt(index)) ? "passed" : "failed"];
    marks = [[now, outcome], ...marks.slice(0, WINDOW_OUTCOMES - 1)];
    allTime[outcome]++;
    const results = { recent: marks, decided: marks, allTime };
    const cohort: Case["cohort"] = {
      ...results,
      dimensions: COHORT,
      criticalRaised: none,
      rollbacksRaised: none,
    };
    earned = decide({ cohort, earned, policy, covered: false, now }, level + 1);
    return level;
  });
}

function simulate(seed: number, rateAt: (index: number) => number): number[][] {
  const random = seeded(seed);
  return Array.from({ length: COHORTS }, () => levelsOf(rateAt, random));
}

function steady(rate: number, seed: number): { deserved: number; above: number; at: number; ever: number } {
  let deserved = policy.maximum;
  while (levelBar(deserved, policy) > rate) deserved--;
  const cohorts = simulate(seed, () => rate);
  const ever = cohorts.filter((own) => own.some((level) => level > deserved)).length / COHORTS;
  const levels = cohorts.flat();
  const share = (holds: (level: number) => boolean): number => levels.filter(holds).length / levels.length;
  return {
    deserved,
    above: share((level) => level > deserved),
    at: share((level) => level === deserved),
    ever,
  };
}

/** For each cohort that stood above the safe level when it fell, the outcomes that it still worked there. */
function fall(seed: number): number[] {
  return simulate(seed, (index) => (index < FALL.after ? FALL.from : FALL.to))
    .map((levels) => [...levels.slice(FALL.after), 0].findIndex((level) => level <= FALL.safeLevel))
    .filter((outcomes) => outcomes > 0);
}

const percent = (share: number): string => `${(share * 100).toFixed(2)}%`;

export const measure: Part = async function* () {
  for (const [seed, rate] of [...STEADY_RATES, ...NEAR_RATES].entries()) {
    const { deserved, above, at, ever } = steady(rate, seed);
    yield {
      what: `True rate ${rate}: outcomes worked above the deserved level ${deserved}`,
      measured: `${percent(above)} (${percent(at)} at it; ${percent(ever)} of cohorts were ever promoted above it)`,
      against: "all outcomes",
      ratio: above,
      ...(STEADY_RATES.includes(rate) && { target: { atMost: TARGET.shareAbove } }),
    };
  }
  const falls = fall(STEADY_RATES.length);
  yield {
    what: `After a fall from ${FALL.from} to ${FALL.to}: outcomes until level ${FALL.safeLevel}, median`,
    measured: `${median(falls)} (p95 ${percentile(falls, 95)}, worst ${percentile(falls, 100)})`,
    against: "one outcome",
    ratio: median(falls),
    target: { atMost: TARGET.outcomesToFall },
  };
};
