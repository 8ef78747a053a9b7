import type { Finding } from "@/db/schema/sentinel";
import { explain } from "@/server/contract/reasons";
import type { AttentionItem } from "@/server/contract/replies/findings";
import { formatTime, type Micros } from "@/server/lib/time";
import { findingItem } from "@/server/reporting/findings/list";
import { findDetector } from "@/server/rules/sentinel/detectors";
import { undelivered } from "@/server/rules/sentinel/detectors/undelivered";
import { affectsAuthority, stateAt } from "@/server/rules/sentinel/finding";
import type { AttentionRow } from "./row";

// Where the severity would say less than the kind of trouble.
const STATUS: Record<string, string> = {
  runner_failure: "runner_failure",
  blocked_work: "blocked",
  failed_work: "failed",
  blocked_task: "blocked",
  provider_unready: "blocked",
  verification_gap: "not_tested",
  goal_gap: "not_tested",
  proof_stale: "stale",
  proof_flaky: "flaky",
  source_unavailable: "unavailable",
  delivery_uncertain: "uncertain",
  delivery_failed: "failed",
};

/** Quieting never hides what is critical, or what affects authority. */
export function needsAttention(finding: Finding, asOf: Micros): boolean {
  if (finding.severity === "critical") return true;
  if (finding.observation.quiet) return false;
  const state = stateAt(finding, asOf);
  if (state === "suppressed") return affectsAuthority(finding);
  return state === "active" || !findDetector(finding).dismissible;
}

export function findingRow(finding: Finding, asOf: Micros): AttentionRow {
  const { id, project, severity, detector, openedAt } = finding;
  const { context, reason, title, detail } = finding.observation;
  const usual = findDetector(finding).section;
  const section =
    severity === "critical" || (severity === "high" && usual === "regression") ? "decision" : usual;
  const status = STATUS[detector === undelivered.name ? reason : detector] ?? severity;
  const { resource, capability, agent, model, mission, cohortId: cohort } = context;
  return {
    id,
    project,
    section,
    severity,
    status,
    traits: {
      resource,
      capability,
      agent,
      model,
      mission,
      cohort,
      state: [section, stateAt(finding, asOf)],
      severity,
      time: openedAt,
      text: [id, title, detail, detector],
    },
    item(): AttentionItem {
      const own = findingItem(finding, asOf);
      const { revision, reasons, evidence, resource } = own;
      return {
        ...{ id, project, revision, reasons, evidence, section, severity, status, title },
        detail: detail ?? explain(reason).text,
        subject: { kind: "finding", id },
        finding: own,
        resource,
        since: formatTime(openedAt),
      };
    },
  };
}
