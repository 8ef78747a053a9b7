import type { ReactNode } from "react";
import { ItemLink } from "@/components/item-link";
import { chooseLook } from "@/components/looks";
import type { Scene } from "@/components/scene";
import { Status } from "@/components/status";
import { Clock } from "@/components/time";
import type { Answered } from "@/server/contract/replies/page";
import type { ActionName } from "@/server/contract/requests/action";
import { capitalised } from "@/server/contract/wording";
import { Focused } from "./focused";

/** Each action as something done. */
const DONE: Record<ActionName, string> = {
  "finding.acknowledge": "acknowledged",
  "finding.suppress": "suppressed",
  "finding.unsuppress": "unsuppressed",
  "finding.remediate": "remediated",
  "finding.escalate": "escalated",
  "autonomy.cap": "capped",
  "autonomy.uncap": "uncapped",
  "autonomy.revoke": "revoked",
  "autonomy.approve": "approved",
  "autonomy.requalify": "requalified",
  "proof.request": "requested",
  "verification.request": "requested",
  "goal.enable": "enabled",
  "goal.disable": "disabled",
  "goal.archive": "archived",
  "evidence.retract": "retracted",
  "import.retract": "retracted",
  "payload.redact": "redacted",
  "policy.update": "saved",
  "proposal.accept": "accepted",
  "proposal.decline": "declined",
};

/** The ledger's answers to the reader's last requests. */
export function Answers({ scene, answers }: { scene: Scene; answers: Answered[] }): ReactNode {
  const [first] = answers;
  if (!first) return null;
  const trouble = answers.find(({ answer }) => answer?.state !== "confirmed");
  return (
    <Focused
      key={first.requestId}
      tone={trouble ? chooseLook(trouble.answer?.state ?? "denied").tone : "good"}
      alert={Boolean(trouble)}
    >
      {answers.map((answered) => (
        <p key={answered.requestId}>
          <Answer scene={scene} {...answered} />
        </p>
      ))}
    </Focused>
  );
}

function Answer({ scene, answer }: Answered & { scene: Scene }): ReactNode {
  if (!answer) {
    return (
      <>
        <Status status="denied">Not done.</Status> The ledger has no such request, so it took no effect.
      </>
    );
  }
  const { state, reasons, expectedRevision, revision, cause, subject, title } = answer;
  const done = DONE[answer.action as ActionName];
  const named = title && subject !== scene.selected && (
    <>
      <ItemLink scene={scene} kind="finding" id={subject}>
        {title}
      </ItemLink>
      {". "}
    </>
  );
  if (state === "confirmed") {
    return (
      <>
        <Status status={state}>{capitalised(done)}.</Status> {named}
        {reasons[0]?.text}
      </>
    );
  }
  return (
    <>
      <Status status={state}>{`Not ${done}: ${state === "conflicted" ? "it changed" : "denied"}.`}</Status>{" "}
      {named}
      {state === "conflicted"
        ? `You saw revision ${expectedRevision}, and it had reached ${revision}. `
        : reasons.map(({ text, next }) => `${text} ${next} `)}
      {cause && (
        <>
          At <Clock scene={scene} at={cause.position} zoned />:{" "}
          <ItemLink scene={scene} kind="entry" id={cause.id}>
            {named && cause.result ? chooseLook(cause.result).label : cause.title}
          </ItemLink>
          {cause.sender.kind === "system" ? ". " : `, by ${cause.sender.name}. `}
        </>
      )}
      Nothing was changed.
    </>
  );
}
