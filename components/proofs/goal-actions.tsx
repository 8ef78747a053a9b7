import type { ReactNode } from "react";
import { Action } from "@/components/actions/action";
import { Field } from "@/components/field";
import type { Scene } from "@/components/scene";
import type { GoalItem } from "@/server/contract/replies/proofs";

type Props = { scene: Scene; goal: GoalItem };

export function RunAgain({ scene, goal }: Props): ReactNode {
  if (goal.status !== "enabled" || goal.version === null) return null;
  const label = goal.current || goal.requests.length > 0 ? "Run again" : "Run now";
  return (
    <Action
      scene={scene}
      subject={goal}
      action="proof.request"
      label={label}
      consequence={
        goal.schedule.state === "external"
          ? "No registered repository has this goal, so the request waits for a proof from elsewhere."
          : "No result changes until the new proof reports."
      }
    />
  );
}

export function GoalActions({ scene, goal }: Props): ReactNode {
  const on = { scene, subject: goal, reason: "optional" } as const;
  return (
    <>
      <RunAgain scene={scene} goal={goal} />
      {goal.status === "enabled" ? (
        <>
          {goal.version !== null && (
            <Action
              scene={scene}
              subject={goal}
              action="proof.request"
              label="Run a commit"
              consequence="This asks for a proof of one commit."
            >
              <Field label="Commit, by its hash">
                <input name="commit" required maxLength={64} spellCheck={false} autoComplete="off" />
              </Field>
            </Action>
          )}
          <Action
            {...on}
            action="goal.disable"
            label="Disable"
            consequence="Nothing will run this goal. An open regression stays open."
          />
        </>
      ) : (
        <Action
          {...on}
          action="goal.enable"
          label="Enable"
          consequence="This goal will be run and watched again."
        />
      )}
      {goal.status !== "archived" && (
        <Action
          {...on}
          action="goal.archive"
          label="Archive"
          look="danger"
          consequence="This resolves the goal's findings, and with them their hold on autonomy. Its history stays."
        />
      )}
    </>
  );
}
