import type { ReactNode } from "react";
import { FindingList } from "@/components/findings/finding-list";
import { ItemLink, OutsideLinks } from "@/components/item-link";
import { Facts, Pane, type PaneProps, Part, Why } from "@/components/pane/pane";
import { Timeline } from "@/components/pane/timeline";
import { Notice, Status } from "@/components/status";
import { Exact } from "@/components/time";
import type { MissionDetail } from "@/server/contract/replies/missions";
import { line, words } from "@/server/contract/wording";
import { sortBy } from "@/server/lib/collections";
import { Claims, Debt, Gaps, Integrity, Signals } from "./health";
import { ReportLinks } from "./report-links";
import { type MissionProps, Rows } from "./rows";
import { Handoffs, Reviews, Tasks } from "./work";

export function MissionPane({ mission, ...pane }: PaneProps & { mission: MissionDetail }): ReactNode {
  const { scene } = pane;
  const { id, key, title, tool, layout, resource, project, unread, conflicts, startedAt, finishedAt, links } =
    mission;
  const on = { scene, mission };
  const scope = line(`${key} in ${resource ?? project}`, tool && `${tool} ${layout ?? ""}`.trim());
  return (
    <Pane {...pane} status={<Status status={mission.status} />} title={title} scope={scope}>
      <Why scene={scene} reasons={mission.reasons} />
      {unread.length + conflicts.length > 0 && (
        <Notice tone="warn">
          {unread.map(({ file, problem }) => (
            <p key={file + problem}>
              <code>{file}</code>: {problem}
            </p>
          ))}
          {conflicts.map((conflict) => (
            <p key={conflict}>{conflict}</p>
          ))}
        </Notice>
      )}
      <Part title="Reports">
        <ReportLinks scene={scene} id={id} />
      </Part>
      <FindingList scene={scene} findings={mission.findings} />
      <Claims {...on} />
      <Tasks {...on} />
      <Integrity {...on} />
      <Signals {...on} />
      <Gaps {...on} />
      <Debt {...on} />
      <Reviews {...on} />
      <Handoffs {...on} />
      <Proposals {...on} />
      {(mission.goal || mission.phase || mission.series || startedAt || finishedAt || links.length > 0) && (
        <Part title="Mission">
          <Facts
            of={{
              Goal: mission.goal,
              Phase: mission.phase,
              Series: mission.series,
              Started: startedAt && <Exact scene={scene} at={startedAt} />,
              Ended: finishedAt && <Exact scene={scene} at={finishedAt} />,
              Links: links.length > 0 && <OutsideLinks links={links} />,
            }}
          />
        </Part>
      )}
      <Timeline scene={scene} subject={id} entries={mission.timeline} title="Latest evidence" />
    </Pane>
  );
}

function Proposals({ scene, mission: { proposals } }: MissionProps): ReactNode {
  const rows = sortBy(proposals, ({ state, quiet }) => [Number(state !== "pending"), Number(quiet)]).map(
    ({ id, state, title, kind, missions, decision }) => ({
      key: id,
      status: state,
      title: (
        <ItemLink scene={scene} kind="proposal" id={id}>
          {title}
        </ItemLink>
      ),
      note: line(
        words(kind),
        missions.length > 1 && `from ${missions.length} missions`,
        decision && `${state} by ${decision.by}`,
      ),
    }),
  );
  return (
    rows.length > 0 && (
      <Part title="Proposals">
        <Rows rows={rows} />
      </Part>
    )
  );
}
