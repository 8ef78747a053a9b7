import { isDeepStrictEqual } from "node:util";
import type { Cap, ProjectPolicy } from "@/db/schema/autonomy";
import type { Policy } from "@/server/contract/policy";
import { DIMENSIONS, type Dimension, type Dimensions } from "@/server/contract/records/attempt";
import type { ActionRequest, RequestOf } from "@/server/contract/requests/action";
import { type Effect, refuse } from "@/server/rules/effect";
import type { Entry } from "@/server/rules/entry";
import { criticalEvent } from "@/server/rules/sentinel/detectors/critical-event";
import { capsCovering, findingsCovering } from "./authority";
import { decide, decline, requalify, revoke } from "./decide";
import { decisionDraft, type FullCase } from "./decision";

type AutonomyRequest = Extract<ActionRequest, { action: `autonomy.${string}` }>;

export function actOnCohort(given: FullCase, request: AutonomyRequest): Effect {
  const { cohort, earned, projectState } = given;
  const subject = cohort.id;
  const reason = request.reason ?? null;
  switch (request.action) {
    case "autonomy.cap": {
      const { level } = request;
      const present = findCaps(given, request.across);
      if (present.length > 0 && present.every((cap) => cap.level === level)) return refuse("no_change");
      const reaches =
        present.length > 0 ? present : [{ match: pickDimensions(cohort.dimensions, request.across) }];
      return reaches.map(({ match }) => ({
        type: "autonomy.capped",
        subject,
        body: { match, level, reason },
      }));
    }
    case "autonomy.uncap": {
      const present = findCaps(given, request.across);
      if (present.length === 0) return refuse("no_such_cap");
      return present.map(({ match }) => ({ type: "autonomy.uncapped", subject, body: { match, reason } }));
    }
    case "autonomy.decline":
      return earned.proposed === request.level
        ? [decisionDraft(given, decline(given), reason)]
        : refuse("not_proposed");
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

/** Takes again the operator's action that led to a decision. */
export function repeatDecision(given: FullCase, { subject, body }: Entry<"autonomy.decided">): Effect {
  const request = { requestId: "", subject, expectedRevision: 0, reason: body.reason };
  if (body.kind === "promote")
    return actOnCohort(given, { ...request, action: "autonomy.approve", level: body.level });
  if (body.kind === "maintain")
    return actOnCohort(given, { ...request, action: "autonomy.decline", level: body.level + 1 });
  return actOnCohort(given, {
    ...request,
    action: body.kind === "revoke" ? "autonomy.revoke" : "autonomy.requalify",
  });
}

export function updatePolicy(current: ProjectPolicy, request: RequestOf<"policy.update">): Effect {
  const names = Object.keys(request.policy) as (keyof Policy)[];
  const changed = names.filter((name) => !isDeepStrictEqual(request.policy[name], current.policy[name]));
  if (changed.length === 0) return refuse("no_change");
  const before = Object.fromEntries(changed.map((name) => [name, current.policy[name]]));
  const body = {
    policy: { ...current.policy, ...request.policy },
    changed,
    before,
    reason: request.reason ?? null,
  };
  return [{ type: "policy.updated", subject: current.id, body }];
}

/** The caps of this reach that cover the cohort. Their agent's name may be spelled otherwise than its own. */
function findCaps({ cohort, projectState }: FullCase, across: Dimension[] | null | undefined): Cap[] {
  return capsCovering(cohort.dimensions, projectState).filter(({ match }) =>
    DIMENSIONS.every((name) => name in match !== Boolean(across?.includes(name))),
  );
}

function pickDimensions(dimensions: Dimensions, across: Dimension[] | null | undefined): Partial<Dimensions> {
  return Object.fromEntries(
    DIMENSIONS.filter((name) => !across?.includes(name)).map((name) => [name, dimensions[name]]),
  );
}
