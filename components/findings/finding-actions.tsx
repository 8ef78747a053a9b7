import type { ReactNode } from "react";
import { Action } from "@/components/actions/action";
import { Field } from "@/components/field";
import type { Scene } from "@/components/scene";
import { SUPPRESSION_DAYS_MAX } from "@/server/contract/finding";
import type { FindingItem } from "@/server/contract/replies/findings";
import { DAY, formatTime, HOUR, micros } from "@/server/lib/time";

const SUPPRESSIONS = {
  "4 hours": 4 * HOUR,
  "1 day": DAY,
  "7 days": 7 * DAY,
  [`${SUPPRESSION_DAYS_MAX} days`]: SUPPRESSION_DAYS_MAX * DAY,
};

export function FindingActions({ scene, finding }: { scene: Scene; finding: FindingItem }): ReactNode {
  const { state, remediable, escalated, affectsAuthority } = finding;
  if (state === "resolved") return null;
  const on = { scene, subject: finding };
  const unchanged = affectsAuthority ? "It still affects authority." : "It stays open.";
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
          consequence="Acknowledging only quiets notifications."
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
          consequence={`This quiets the finding for a time. ${unchanged}`}
        >
          <Field label="For">
            <select name="until">
              {Object.entries(SUPPRESSIONS).map(([label, length]) => (
                <option key={label} value={formatTime(micros(scene.snapshot.asOf) + length)}>
                  {label}
                </option>
              ))}
            </select>
          </Field>
        </Action>
      )}
      {!escalated && (
        <Action
          {...on}
          action="finding.escalate"
          label="Escalate"
          reason="optional"
          consequence="This marks the finding as escalated, and notifies the project's webhooks."
        />
      )}
    </>
  );
}
