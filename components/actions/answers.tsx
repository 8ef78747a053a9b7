import type { ReactNode } from "react";
import { ItemLink } from "@/components/item-link";
import { chooseLook } from "@/components/looks";
import type { Scene } from "@/components/scene";
import { Status } from "@/components/status";
import { Clock } from "@/components/time";
import { toRef } from "@/server/contract/replies/common";
import type { Answered } from "@/server/contract/replies/page";
import type { ActionName } from "@/server/contract/requests/action";
import { capitalised, plural } from "@/server/contract/wording";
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
  "autonomy.decline": "declined",
  "autonomy.requalify": "requalified",
  "proof.request": "requested",
  "verification.request": "requested",
  "check.accept": "accepted",
  "check.reject": "rejected",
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
  const confirmed = answers.filter(({ answer }) => answer?.state === "confirmed");
  const troubles = answers.filter((each) => !confirmed.includes(each));
  const [trouble] = troubles;
  const typed = trouble?.answer?.reason;
  return (
    <Focused
      key={first.requestId}
      tone={trouble ? chooseLook(trouble.answer?.state ?? "denied").tone : "good"}
      alert={Boolean(trouble)}
    >
      {confirmed.length > 1 && (
        <p>
          <Status status="confirmed">{`${capitalised(doneWord(confirmed[0]?.answer))} ${plural(confirmed.length, "finding")}.`}</Status>
        </p>
      )}
      {(confirmed.length > 1 ? troubles : answers).map((answered) => (
        <p key={answered.requestId}>
          <Answer scene={scene} {...answered} />
        </p>
      ))}
      {typed && <p className="muted">Your reason was: {typed}</p>}
    </Focused>
  );
}

function doneWord(answer: Answered["answer"] | undefined): string {
  return answer?.effect?.result === "paused" ? "paused" : DONE[answer?.action as ActionName];
}

function Answer({ scene, answer }: Answered & { scene: Scene }): ReactNode {
  if (!answer) {
    return (
      <>
        <Status status="denied">Not done.</Status> The ledger has no such request, so it took no effect.
      </>
    );
  }
  const { state, reasons, cause, subject, title } = answer;
  const done = doneWord(answer);
  const named = title && subject !== scene.selected && (
    <>
      <ItemLink scene={scene} kind={toRef(subject)?.kind ?? ""} id={subject}>
        {title}
      </ItemLink>
      {". "}
    </>
  );
  if (state === "confirmed") {
    return (
      <>
        <Status status={state}>{capitalised(done)}.</Status> {named}
        {answer.action === "policy.update" && `${answer.effect?.detail}. `}
        {answer.isSuperseded ? "It has changed again since." : reasons[0]?.text}
      </>
    );
  }
  return (
    <>
      <Status status={state}>{`Not ${done}: ${state === "conflicted" ? "it changed" : "denied"}.`}</Status>{" "}
      {named}
      {state === "conflicted"
        ? "That was after your page was drawn. "
        : reasons.map(({ text, next }) => `${text} ${next} `)}
      {cause && (
        <>
          At <Clock scene={scene} at={cause.position} zoned />:{" "}
          <ItemLink scene={scene} kind="entry" id={cause.id}>
            {named && cause.result ? chooseLook(cause.result).label : cause.title}
          </ItemLink>
          {cause.sender.kind === "system"
            ? ". "
            : `, by ${cause.sender.name}${cause.detail ? ` (${cause.detail})` : ""}. `}
        </>
      )}
      Nothing was changed.
    </>
  );
}
