import { expect, test } from "vitest";
import type { Earned } from "@/db/schema/autonomy";
import type { Cause } from "@/db/schema/reliability";
import { DEFAULT_POLICY, type Policy } from "@/server/contract/policy";
import { DAY, SECOND } from "@/server/lib/time";
import { cohortWith, NOW } from "@/test/history";
import { COHORT } from "@/test/records";
import { type Case, decide, passesNeeded, requalify, startingLevel } from "./decide";

const CAUSE: Cause = { code: "marked_critical", attemptId: "a", about: null, evidence: ["e"] };
type Twist = {
  cohort?: object;
  earned?: Partial<Earned>;
  policy?: Partial<Policy>;
  covered?: boolean;
  now?: number;
};

function given(level: number, outcomes: string, twist: Twist = {}): Case {
  return {
    cohort: { ...cohortWith(outcomes), ...twist.cohort },
    earned: { ...startingLevel(DEFAULT_POLICY, false), level, ...twist.earned },
    policy: { ...DEFAULT_POLICY, ...twist.policy },
    covered: twist.covered ?? false,
    now: twist.now ?? NOW,
  };
}

const said = ({ kind, level, reasons }: Earned) => `${kind} ${level} ${reasons}`;
const critical = { cohort: { criticalRaised: { count: 1, latest: CAUSE } } };
const rollbacks = (count: number) => ({ cohort: { rollbacksRaised: { count, latest: CAUSE } } });
const changedAt = (decided: number) => ({ earned: { seen: { decided, critical: 0, rollbacks: 0 } } });

test.each<[number, string, Twist, string]>([
  [1, "9p", {}, "hold 1 insufficient_evidence"],
  [1, "10p", {}, "promote 2 level_earned"],
  [1, "100p", {}, "promote 2 level_earned"],
  [1, "9p 1f", {}, "maintain 1 below_next_bar"],
  [1, "10p 1n", {}, "maintain 1 below_next_bar"],
  [1, "93p 7f", {}, "maintain 1 below_next_bar"],
  [1, "50f", {}, "maintain 1 below_next_bar"],
  [1, "30p", { covered: true }, "hold 1 covered_by_finding"],
  [1, "30p", { now: NOW + 15 * DAY }, "hold 1 evidence_stale"],
  [1, "30p", { cohort: { dimensions: { ...COHORT, model: null } } }, "hold 1 model_unknown"],
  [2, "21p", {}, "maintain 2 below_next_bar"],
  [2, "22p", {}, "hold 2 awaiting_approval"],
  [2, "22p", changedAt(12), "hold 2 awaiting_approval"],
  [2, "22p", changedAt(13), "maintain 2 too_soon"],
  [2, "22p", { policy: { approvalFrom: 4 } }, "promote 3 level_earned"],
  [4, "100p", {}, "maintain 4 at_maximum"],
  [4, "100p", { policy: { maximum: 5 } }, "hold 4 awaiting_approval"],
  [4, "100p 2f", {}, "maintain 4 at_maximum"],
  [4, "100p 3f", {}, "demote 3 recent_failures"],
  [4, "100p 4f", {}, "demote 2 recent_failures"],
  [4, "100p 7f", {}, "demote 1 recent_failures"],
  [4, "8f 92p", {}, "demote 3 pass_share_below_bar"],
  [4, "100p 4f", { covered: true }, "demote 2 recent_failures"],
  [4, "100p 200n", {}, "hold 4 insufficient_evidence"],
  [4, "100p 4f 200n", {}, "demote 2 recent_failures"],
  [4, "100p", rollbacks(1), "demote 3 rolled_back"],
  [3, "100p", rollbacks(5), "demote 1 rolled_back"],
  [2, "1f", { earned: { probation: true } }, "hold 2 insufficient_evidence,on_probation"],
  [2, "2f", { earned: { probation: true } }, "demote 1 recent_failures"],
  [2, "10p", { earned: { probation: true } }, "maintain 2 below_next_bar"],
  [4, "99p 1f", critical, "revoke 0 marked_critical,revoked"],
  [0, "100p", { earned: { revoked: CAUSE }, now: NOW + 400 * DAY }, "revoke 0 marked_critical,revoked"],
  [1, "100p", { earned: { since: NOW - 9 * SECOND } }, "hold 1 insufficient_evidence"],
  [1, "50f 10p", { earned: { since: NOW - 10 * SECOND } }, "promote 2 level_earned"],
])("level %d with %s and %j: %s", (level, outcomes, twist, expected) => {
  expect(said(decide(given(level, outcomes, twist)))).toBe(expected);
});

test.each([
  ["22p", 3, "promote 3 level_earned,approved"],
  ["100p", 4, "hold 2 awaiting_approval"],
  ["22p 1f", 3, "maintain 2 below_next_bar"],
])("an approval checks the evidence again: %s, approved for level %d", (outcomes, level, expected) => {
  expect(said(decide(given(2, outcomes), level))).toBe(expected);
});

test("a rollback costs one level, once", () => {
  const first = given(4, "100p", rollbacks(1));
  expect(said(decide({ ...first, earned: decide(first) }))).toBe("maintain 3 too_soon");
});

test("after a requalification the old event does not revoke again, and a new one does", () => {
  const start = given(4, "100p", critical);
  const again = { ...start, earned: requalify({ ...start, earned: decide(start) }) };
  expect(said(decide(again))).toBe("hold 1 insufficient_evidence");
  const cohort = { ...start.cohort, criticalRaised: { count: 2, latest: CAUSE } };
  expect(decide({ ...again, cohort }).kind).toBe("revoke");
});

test.each([
  [1, "", 10],
  [1, "9p 1f", 5],
  [2, "10p", 12],
  [3, "22p", 30],
  [2, "22p", 0],
  [4, "100p", null],
])("level %d with %j needs %s more passes", (level, outcomes, needed) => {
  expect(passesNeeded(given(level, outcomes))).toBe(needed);
});
