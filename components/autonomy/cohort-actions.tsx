import type { ReactNode } from "react";
import { Action } from "@/components/actions/action";
import { Field } from "@/components/field";
import type { Scene } from "@/components/scene";
import { Notice } from "@/components/status";
import { DIMENSIONS, type Dimension } from "@/server/contract/records/attempt";
import type { CapReply, CohortDetail } from "@/server/contract/replies/cohorts";
import { LEVEL_MEANINGS, plural } from "@/server/contract/wording";
import { isPaused } from "./ceiling";
import { listIncidents } from "./incidents";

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

type Props = { scene: Scene; cohort: CohortDetail };

export function CohortActions({ scene, cohort }: Props): ReactNode {
  const { revoked, proposed, caps, ceiling, maximum, earned } = cohort.autonomy;
  const on = { scene, subject: cohort, reason: "optional" } as const;
  const paused = isPaused(cohort);
  const afterLastCap =
    caps.length > 1 || revoked ? "" : ` This one then has no cap, and has earned level ${earned}.`;
  const held = proposed !== null && maximum < proposed;
  return (
    <>
      {caps.map((cap) => (
        <Action
          key={cap.entry}
          {...on}
          action="autonomy.uncap"
          fixed={{ across: cap.across }}
          label={`${cap.level === 0 ? "Resume" : "Lift the cap"}${caps.length > 1 ? ` for ${capReach(cap)}` : ""}`}
          consequence={`This ends the ${capName(cap)} for ${capReach(cap)}.${afterLastCap}`}
        />
      ))}
      {revoked && listIncidents(cohort).length === 0 && (
        <Action
          {...on}
          action="autonomy.requalify"
          label="Requalify"
          look="primary"
          consequence={`The cohort restarts at level ${cohort.policy.thresholds.startLevel}, and only later outcomes count towards a level.${paused ? " It stays paused." : ""}`}
        />
      )}
      {proposed && (
        <>
          <Action
            {...on}
            action="autonomy.approve"
            fixed={{ level: proposed }}
            label={`Approve level ${proposed}`}
            look={held ? undefined : "primary"}
            consequence={`If the evidence still holds${held ? `, then once the ${paused ? "pause" : "cap"} has ended` : ","} it may ${LEVEL_MEANINGS[proposed]}.`}
          />
          <Action
            {...on}
            action="autonomy.decline"
            fixed={{ level: proposed }}
            label="Decline"
            consequence={`It keeps its level, and level ${proposed} is not proposed again for ${plural(cohort.minDecided, "decided outcome")}.`}
          />
        </>
      )}
      {!paused && (
        <Action
          {...on}
          action="autonomy.cap"
          fixed={{ level: 0 }}
          label="Pause"
          consequence="From the next request on, each present or future cohort that this covers may only read and plan, until an operator resumes it."
        >
          <Replaced caps={caps} by="pause" />
          <Reach cohort={cohort} />
        </Action>
      )}
      {!revoked && (
        <>
          <Action
            {...on}
            action="autonomy.cap"
            label="Cap"
            consequence="Requests above the cap are denied from the next one on, for present and future cohorts that it covers."
          >
            <Replaced caps={caps} by="cap" />
            <Field label="Highest level">
              <select name="level" defaultValue={Math.max(0, ceiling - 1)}>
                {LEVEL_MEANINGS.map((meaning, level) => (
                  <option key={meaning} value={level}>{`${level}: ${meaning}`}</option>
                ))}
              </select>
            </Field>
            <Reach cohort={cohort} />
          </Action>
          <Action
            {...on}
            reason="required"
            action="autonomy.revoke"
            label="Revoke"
            look="danger"
            consequence="It drops to level 0, and the agent's other cohorts here to level 1, until an operator requalifies it."
          />
        </>
      )}
    </>
  );
}

function capName({ level }: CapReply): string {
  return level === 0 ? "pause" : `cap at level ${level}`;
}

function Replaced({ caps, by }: { caps: CapReply[]; by: "cap" | "pause" }): ReactNode {
  return caps.map((cap) => (
    <Notice key={cap.entry} tone="warn">
      <p>
        A {by} for {capReach(cap)} takes the place of the {capName(cap)} that {cap.by} set.{" "}
        {cap.level === 0 && <strong>That ends the pause.</strong>}
        {by === "pause" && <strong>Resuming does not bring that cap back.</strong>}
      </p>
    </Notice>
  ));
}

/** Cohorts whose model or resource is unknown have nothing in common by that. */
function Reach({ cohort: { cohort } }: Pick<Props, "cohort">): ReactNode {
  const unknown = (["model", "resource"] as const)
    .filter((name) => cohort[name] === null)
    .map((name) => allBut(name));
  return (
    <Field label="Covers">
      <select name="across">
        {Object.entries(REACHES)
          .filter(([, across]) => !unknown.includes(across))
          .map(([reach, across]) => (
            <option key={reach} value={across}>
              {reach}
            </option>
          ))}
      </select>
    </Field>
  );
}
