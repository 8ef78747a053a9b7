import type { Finding } from "@/db/schema/sentinel";
import { explain } from "@/server/contract/reasons";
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
  const item = findingItem(finding, asOf);
  const { id, project, revision, reasons, evidence, severity, title, resource, state, detector } = item;
  const { context, reason } = finding.observation;
  const { section } = findDetector(finding);
  const grave = severity === "critical" || (severity === "high" && section === "regression");
  const place = grave ? "decision" : section;
  return {
    item: {
      id,
      project,
      revision,
      reasons,
      evidence,
      section: place,
      severity,
      status: STATUS[detector === undelivered.name ? reason : detector] ?? severity,
      title,
      detail: item.detail ?? explain(reason).text,
      subject: { kind: "finding", id },
      finding: item,
      resource,
      since: formatTime(finding.openedAt),
    },
    traits: {
      ...context,
      cohort: context.cohortId,
      state: [place, state],
      severity,
      time: finding.openedAt,
      text: [id, title, item.detail, detector],
    },
  };
}
