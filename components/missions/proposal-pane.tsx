import type { ReactNode } from "react";
import { Action, Actions } from "@/components/actions/action";
import { ItemLink, joined } from "@/components/item-link";
import { Link } from "@/components/link";
import { Facts, Pane, type PaneProps, Part, Why } from "@/components/pane/pane";
import { Timeline } from "@/components/pane/timeline";
import { paths, type Scene } from "@/components/scene";
import { Status } from "@/components/status";
import { Exact } from "@/components/time";
import type { FeedbackClass } from "@/server/contract/records/mission/state";
import type { ProposalDetail } from "@/server/contract/replies/missions";
import { words } from "@/server/contract/wording";

const CLASSES: Record<FeedbackClass, string> = {
  plugin: "The tool: it cites only the tool's files",
  mixed: "The tool and this project: it cites files of both",
  workspace_project: "This project: it cites none of the tool's files",
  ambiguous: "Unclear: it cites no file",
};

export function ProposalPane({ proposal, ...pane }: PaneProps & { proposal: ProposalDetail }): ReactNode {
  const { scene } = pane;
  const { id, project, state, kind, detail, quotes, missions, missionId, feedback, decision } = proposal;
  const on = { scene, subject: proposal, reason: "optional" } as const;
  const links = missions.map((key) =>
    key === missions.at(-1) ? (
      <ItemLink key={key} scene={scene} kind="mission" id={missionId}>
        {key}
      </ItemLink>
    ) : (
      <Link key={key} href={paths.view(scene, "missions", { project, mission: key })}>
        {key}
      </Link>
    ),
  );
  return (
    <Pane
      {...pane}
      status={<Status status={state} />}
      title={proposal.title}
      scope={`${words(kind)} in ${project}`}
    >
      {detail && !feedback?.preview && <p className="prose">{detail}</p>}
      {quotes.map((quote) => (
        <blockquote key={quote}>{quote}</blockquote>
      ))}
      <Why scene={scene} reasons={proposal.reasons} />
      {state === "pending" && (
        <Actions scene={scene}>
          <Action
            {...on}
            action="proposal.accept"
            label="Accept"
            look="primary"
            consequence={
              feedback?.preview
                ? "This releases the draft below, in your name. The workbench files nothing."
                : "This records your decision. The workbench applies nothing."
            }
          />
          <Action
            {...on}
            action="proposal.decline"
            label="Decline"
            consequence="This records your decision, and it is not proposed again."
          />
        </Actions>
      )}
      <Draft scene={scene} proposal={proposal} />
      <Part title="Proposal">
        <Facts
          of={{
            From: joined(links),
            About: feedback && CLASSES[feedback.class],
            Proposed: <Exact scene={scene} at={proposal.proposedAt} />,
            Decided: decision && (
              <>
                <Exact scene={scene} at={decision.at} />, by {decision.by}
              </>
            ),
            Reason: decision?.reason,
          }}
        />
      </Part>
      <Timeline scene={scene} subject={id} entries={proposal.timeline} />
    </Pane>
  );
}

function Draft({ scene, proposal: { id, feedback } }: { scene: Scene; proposal: ProposalDetail }): ReactNode {
  if (!feedback?.preview) return null;
  return (
    <Part title="Draft for the tool's makers">
      <pre>{feedback.preview}</pre>
      {feedback.released ? (
        <p className="row">
          <a className="button" href={paths.view(scene, "downloads", { kind: "draft" }, id)} download>
            Download the draft
          </a>
          {feedback.issueUrl && (
            <a className="button" href={feedback.issueUrl} rel="noreferrer">
              Open an issue on {new URL(feedback.issueUrl).host}
            </a>
          )}
        </p>
      ) : (
        <p className="muted">
          Secrets, addresses and this project's paths are taken out; names in prose are not. It can be
          downloaded once it is accepted.
        </p>
      )}
    </Part>
  );
}
