import { isDeepStrictEqual } from "node:util";
import type { Decision, Earned } from "@/db/schema/autonomy";
import type { Cohort } from "@/db/schema/reliability";
import { distinct } from "@/server/lib/collections";
import type { Draft } from "@/server/rules/entry";
import { findingsCovering, type Surroundings } from "./authority";
import { workingOf } from "./bars";
import type { Case } from "./decide";

export type FullCase = Case & { cohort: Cohort; around: Surroundings };

export function caseOf(cohort: Cohort, earned: Earned, around: Surroundings): FullCase {
  const covered = findingsCovering(cohort, around).length > 0;
  return { cohort, earned: earnedOf(earned), around, covered, policy: around.policy, now: around.now };
}

/** A decision is recorded when it says something new, not once per attempt. */
export function isNews({ earned }: Case, next: Earned): boolean {
  return !isDeepStrictEqual(earned, next);
}

/** A decision with all that is needed to check it later. */
export function decisionDraft(
  { cohort, earned, around }: FullCase,
  next: Earned,
  reason: string | null = null,
): Draft {
  const { modelBuckets: _buckets, dailyBudgetUsd: _budget, ...thresholds } = around.policy;
  const rollback = next.reasons.includes("rolled_back") ? cohort.rollbacksRaised.latest : null;
  const decision: Decision = {
    ...next,
    cohort: cohort.dimensions,
    policyVersion: around.version,
    thresholds,
    counts: workingOf(cohort, earned, around.policy, around.now),
    evidence: distinct([...((next.revoked ?? rollback)?.evidence ?? []), ...cohort.evidence]),
  };
  return { type: "autonomy.decided", subject: cohort.id, body: { ...decision, reason } };
}

function earnedOf({
  level,
  previous,
  kind,
  reasons,
  proposed,
  probation,
  revoked,
  since,
  seen,
}: Earned): Earned {
  return { level, previous, kind, reasons, proposed, probation, revoked, since, seen };
}
