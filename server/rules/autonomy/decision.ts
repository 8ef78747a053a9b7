import { isDeepStrictEqual } from "node:util";
import type { Decision, Earned } from "@/db/schema/autonomy";
import type { Cohort } from "@/db/schema/reliability";
import { distinct } from "@/server/lib/collections";
import type { Draft } from "@/server/rules/entry";
import { findingsCovering, type ProjectState } from "./authority";
import { countForDecision } from "./bars";
import type { Case } from "./decide";

export type FullCase = Case & { cohort: Cohort; projectState: ProjectState };

export function buildCase(cohort: Cohort, earned: Earned, projectState: ProjectState): FullCase {
  const covered = findingsCovering(cohort, projectState).length > 0;
  return {
    cohort,
    earned: pickEarned(earned),
    projectState,
    covered,
    policy: projectState.policy,
    now: projectState.now,
  };
}

/** A decision is recorded when it says something new, not once per attempt. */
export function isNews({ earned }: Case, next: Earned): boolean {
  return !isDeepStrictEqual(earned, next);
}

/** A finding holds every cohort that it covers. That is recorded for one only when it is next decided for another cause. */
export function showCover<Each extends Earned>(
  { id, dimensions }: Cohort,
  earned: Each,
  projectState: ProjectState,
): Each {
  const { kind, reasons } = earned;
  const isTold = kind === "revoke" || kind === "demote" || reasons.includes("covered_by_finding");
  if (isTold || projectState.rules < 2 || findingsCovering({ id, dimensions }, projectState).length === 0)
    return earned;
  return { ...earned, kind: "hold", reasons: [...(kind === "hold" ? reasons : []), "covered_by_finding"] };
}

/** A decision with all that is needed to check it later. */
export function decisionDraft(
  { cohort, earned, projectState }: FullCase,
  next: Earned,
  reason: string | null = null,
): Draft {
  const { modelBuckets: _buckets, dailyBudgetUsd: _budget, ...thresholds } = projectState.policy;
  const rollback = next.reasons.includes("rolled_back") ? cohort.rollbacksRaised.latest : null;
  const decision: Decision = {
    ...next,
    cohort: cohort.dimensions,
    policyVersion: projectState.version,
    thresholds,
    counts: countForDecision(cohort, earned, projectState.policy, projectState.now),
    evidence: distinct([...((next.revoked ?? rollback)?.evidence ?? []), ...cohort.evidence]),
  };
  return { type: "autonomy.decided", subject: cohort.id, body: { ...decision, reason } };
}

function pickEarned({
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
