import type { ReactNode } from "react";
import { Action } from "@/components/actions/action";
import { Field } from "@/components/field";
import { FindingActions } from "@/components/findings/finding-actions";
import type { Scene } from "@/components/scene";
import { DIMENSIONS, type Dimension } from "@/server/contract/records/attempt";
import type { CapReply, CohortDetail } from "@/server/contract/replies/cohorts";
import { LEVEL_MEANINGS } from "@/server/contract/wording";

const allBut = (...kept: Dimension[]): string => DIMENSIONS.filter((name) => !kept.includes(name)).join();

const REACHES = {
  "this cohort": "",
  "every cohort of this agent": allBut("agent"),
  "every cohort of this model": allBut("model"),
  "every cohort on this resource": allBut("resource"),
  "the whole project": allBut(),
};

export function capReach({ across }: CapReply): string {
  return (
    Object.entries(REACHES).find(([, open]) => open === across.join())?.[0] ?? `any ${across.join(", ")}`
  );
}

export function CohortActions({ scene, cohort }: { scene: Scene; cohort: CohortDetail }): ReactNode {
  const { revoked, proposed, caps, ceiling } = cohort.autonomy;
  const on = { scene, subject: cohort, reason: "optional" } as const;
  const cause = cohort.findings.find(({ detector }) => detector === "critical_event");
  return (
    <>
      {cause && <FindingActions scene={scene} finding={cause} />}
      {revoked && !cause && (
        <Action
          {...on}
          action="autonomy.requalify"
          label="Requalify"
          look="primary"
          consequence={`The cohort restarts at level ${cohort.policy.thresholds.startLevel}, and only later outcomes count towards a level.`}
        />
      )}
      {proposed && (
        <Action
          {...on}
          action="autonomy.approve"
          fixed={{ level: proposed }}
          label={`Approve level ${proposed}`}
          look="primary"
          consequence={`If the evidence still holds, it may ${LEVEL_MEANINGS[proposed]}.`}
        />
      )}
      {!revoked && (
        <Action
          {...on}
          action="autonomy.cap"
          label="Cap"
          consequence="Requests above the cap are denied from the next one on, for present and future cohorts that it covers."
        >
          <Field label="Highest level">
            <select name="level" defaultValue={Math.max(0, ceiling - 1)}>
              {LEVEL_MEANINGS.map((meaning, level) => (
                <option key={meaning} value={level}>{`${level}: ${meaning}`}</option>
              ))}
            </select>
          </Field>
          <Field label="Covers">
            <select name="across">
              {Object.entries(REACHES).map(([reach, across]) => (
                <option key={reach} value={across}>
                  {reach}
                </option>
              ))}
            </select>
          </Field>
        </Action>
      )}
      {caps.map((cap) => (
        <Action
          key={cap.entry}
          {...on}
          action="autonomy.uncap"
          fixed={{ across: cap.across }}
          label={caps.length > 1 ? `Lift the cap on ${capReach(cap)}` : "Lift the cap"}
          consequence={`This lifts the cap at level ${cap.level} on ${capReach(cap)}.`}
        />
      ))}
      {!revoked && (
        <Action
          {...on}
          reason="required"
          action="autonomy.revoke"
          label="Revoke"
          look="danger"
          consequence="It drops to level 0, and the agent's other cohorts here to level 1, until an operator requalifies it."
        />
      )}
    </>
  );
}
