import type { Finding } from "@/db/schema/sentinel";
import { SUPPRESSION_DAYS_MAX } from "@/server/contract/finding";
import type { ActionRequest } from "@/server/contract/requests/action";
import { DAY, type Micros, micros, parseDuration } from "@/server/lib/time";
import { type Effect, refuse } from "@/server/rules/effect";
import { findDetector } from "./detectors";
import { stateAt } from "./finding";

type FindingRequest = Extract<ActionRequest, { action: `finding.${string}` }>;

/** Only a remediation changes a finding's effect on autonomy. The others quiet it, or raise its voice. */
export function actOnFinding(finding: Finding, request: FindingRequest, now: Micros): Effect {
  const state = stateAt(finding, now);
  if (state === "resolved") return refuse("finding_resolved");
  const subject = finding.id;
  const body = { title: finding.observation.title, reason: request.reason ?? null };
  switch (request.action) {
    case "finding.acknowledge":
      return state === "acknowledged"
        ? refuse("no_change")
        : [{ type: "finding.acknowledged", subject, body }];
    case "finding.suppress": {
      const until = request.until ? micros(request.until) : now + (parseDuration(request.for ?? "") ?? 0);
      if (until <= now || until > now + SUPPRESSION_DAYS_MAX * DAY) return refuse("suppression_out_of_range");
      return [{ type: "finding.suppressed", subject, body: { ...body, until } }];
    }
    case "finding.unsuppress":
      return state === "suppressed" ? [{ type: "finding.unsuppressed", subject, body }] : refuse("no_change");
    case "finding.escalate":
      return finding.escalatedAt ? refuse("no_change") : [{ type: "finding.escalated", subject, body }];
    case "finding.remediate":
      return findDetector(finding).remediable
        ? [{ type: "finding.remediated", subject, body }]
        : refuse("evidence_only");
  }
}
