import type { ReactNode } from "react";
import { Action } from "@/components/actions/action";
import { Field } from "@/components/field";
import type { Scene } from "@/components/scene";
import { SUPPRESSION_DAYS_MAX } from "@/server/contract/finding";
import type { FindingItem } from "@/server/contract/replies/findings";

const SUPPRESSIONS = {
  PT4H: "4 hours",
  P1D: "1 day",
  P7D: "7 days",
  [`P${SUPPRESSION_DAYS_MAX}D`]: `${SUPPRESSION_DAYS_MAX} days`,
};

export function SuppressionField({ label = "For" }: { label?: string }): ReactNode {
  return (
    <Field label={label}>
      <select name="for">
        {Object.entries(SUPPRESSIONS).map(([duration, text]) => (
          <option key={duration} value={duration}>
            {text}
          </option>
        ))}
      </select>
    </Field>
  );
}

export function FindingActions({ scene, finding }: { scene: Scene; finding: FindingItem }): ReactNode {
  const { state, remediable, escalated, affectsAuthority, dismissible, severity } = finding;
  if (state === "resolved") return null;
  const on = { scene, subject: finding };
  const staysInView = affectsAuthority
    ? "It stays in Attention, and still affects authority."
    : "It stays in Attention.";
  const whileSuppressed =
    affectsAuthority || severity === "critical"
      ? staysInView
      : "It stays open, and leaves Attention until then.";
  return (
    <>
      {remediable && (
        <Action
          {...on}
          action="finding.remediate"
          label="Record remediation"
          look="primary"
          reason="required"
          consequence="This resolves the finding. It restores no level, and lifts no revoke."
        />
      )}
      {state === "active" && (
        <Action
          {...on}
          action="finding.acknowledge"
          label="Acknowledge"
          consequence={
            dismissible
              ? "Once acknowledged, it leaves Attention. Findings still lists it."
              : `Acknowledging stops it from escalating. ${staysInView}`
          }
        />
      )}
      {state === "suppressed" ? (
        <Action
          {...on}
          action="finding.unsuppress"
          label="End suppression"
          consequence="Ending the suppression makes the finding active again."
        />
      ) : (
        <Action
          {...on}
          action="finding.suppress"
          label="Suppress"
          reason="required"
          consequence={`This quiets the finding for a time. ${whileSuppressed}`}
        >
          <SuppressionField />
        </Action>
      )}
      {!escalated && (
        <Action
          {...on}
          action="finding.escalate"
          label="Escalate"
          reason="optional"
          consequence="This marks the finding as escalated, and tells each webhook that the project has."
        />
      )}
    </>
  );
}
