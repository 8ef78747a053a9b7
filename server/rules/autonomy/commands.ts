import { isDeepStrictEqual } from "node:util";
import type { ProjectPolicy } from "@/db/schema/autonomy";
import type { Policy } from "@/server/contract/policy";
import { DIMENSIONS, type Dimension, type Dimensions } from "@/server/contract/records/attempt";
import type { ActionRequest, RequestOf } from "@/server/contract/requests/action";
import { type Effect, refuse } from "@/server/rules/effect";
import { criticalEvent } from "@/server/rules/sentinel/detectors/critical-event";
import { findingsCovering } from "./authority";
import { decide, requalify, revoke } from "./decide";
import { decisionDraft, type FullCase } from "./decision";

type AutonomyRequest = Extract<ActionRequest, { action: `autonomy.${string}` }>;

export function actOnCohort(given: FullCase, request: AutonomyRequest): Effect {
  const { cohort, earned, projectState } = given;
  const subject = cohort.id;
  const reason = request.reason ?? null;
  switch (request.action) {
    case "autonomy.cap": {
      const match = pickDimensions(cohort.dimensions, request.across);
      const same = projectState.caps.some(
        (cap) => cap.level === request.level && isDeepStrictEqual(cap.match, match),
      );
      return same
        ? refuse("no_change")
        : [{ type: "autonomy.capped", subject, body: { match, level: request.level, reason } }];
    }
    case "autonomy.uncap": {
      const match = pickDimensions(cohort.dimensions, request.across);
      const exists = projectState.caps.some((cap) => isDeepStrictEqual(cap.match, match));
      return exists
        ? [{ type: "autonomy.uncapped", subject, body: { match, reason } }]
        : refuse("no_such_cap");
    }
    case "autonomy.revoke": {
      if (earned.revoked) return refuse("no_change");
      const next = revoke(given, {
        code: "revoked_by_operator",
        attemptId: null,
        about: reason,
        evidence: [],
      });
      return [decisionDraft(given, next, reason)];
    }
    case "autonomy.approve": {
      const next = decide(given, request.level);
      return next.reasons.includes("approved")
        ? [decisionDraft(given, next, reason)]
        : refuse("not_proposed");
    }
    case "autonomy.requalify": {
      if (!earned.revoked) return refuse("not_revoked");
      const unresolved = findingsCovering(cohort, projectState).some(
        ({ detector }) => detector === criticalEvent.name,
      );
      return unresolved ? refuse("cause_unresolved") : [decisionDraft(given, requalify(given), reason)];
    }
  }
}

export function updatePolicy(current: ProjectPolicy, request: RequestOf<"policy.update">): Effect {
  const names = Object.keys(request.policy) as (keyof Policy)[];
  const changed = names.filter((name) => !isDeepStrictEqual(request.policy[name], current.policy[name]));
  if (changed.length === 0) return refuse("no_change");
  const body = { policy: { ...current.policy, ...request.policy }, changed, reason: request.reason ?? null };
  return [{ type: "policy.updated", subject: current.id, body }];
}

function pickDimensions(dimensions: Dimensions, across: Dimension[] | null | undefined): Partial<Dimensions> {
  return Object.fromEntries(
    DIMENSIONS.filter((name) => !across?.includes(name)).map((name) => [name, dimensions[name]]),
  );
}
