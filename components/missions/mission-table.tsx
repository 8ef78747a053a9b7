import type { ReactNode } from "react";
import type { Scene } from "@/components/scene";
import { Status } from "@/components/status";
import { Subject, Where } from "@/components/table/cells";
import { type Column, Table } from "@/components/table/table";
import { Ago } from "@/components/time";
import { SEVERITIES } from "@/server/contract/fields";
import type { MissionItem } from "@/server/contract/replies/missions";
import { line, plural } from "@/server/contract/wording";
import { taskWords } from "./wording";

export function MissionTable({ scene, items }: { scene: Scene; items: MissionItem[] }): ReactNode {
  const columns: Column<MissionItem>[] = [
    { header: "Status", kind: "state", cell: ({ status }) => <Status status={status} /> },
    {
      header: "Mission",
      kind: "subject",
      cell: (mission) => (
        <>
          <Subject scene={scene} id={mission.id} title={mission.title}>
            {line(mission.title !== mission.key && mission.key, mission.tool)}
          </Subject>
          <Troubles mission={mission} />
        </>
      ),
    },
    { header: "Tasks", kind: "fact", cell: ({ tasks }) => <Tasks tasks={tasks} /> },
    { header: "Gaps", kind: "fact", cell: (mission) => <Gaps {...mission} /> },
    { header: "Open debt", kind: "fact", cell: ({ debt }) => <OpenDebt debt={debt} /> },
    { header: "Signals", kind: "fact", cell: ({ signals }) => <Signals signals={signals} /> },
    {
      header: "Resource",
      kind: "aside",
      extra: true,
      cell: (mission) => <Where scene={scene} {...mission} />,
    },
    {
      header: "Last evidence",
      kind: "time",
      extra: true,
      sort: "time",
      descending: true,
      cell: ({ updatedAt }) => <Ago scene={scene} at={updatedAt} />,
    },
  ];
  return (
    <Table
      scene={scene}
      caption="Missions"
      columns={columns}
      sections={[{ rows: items }]}
      defaultSort="time"
    />
  );
}

/** What a status of "complete" or "active" must not hide. */
function Troubles({
  mission: { integrity, signOff, partial, tasks, reasons },
}: {
  mission: MissionItem;
}): ReactNode {
  return (
    <span className="flags troubles">
      {integrity !== "verified" && integrity !== "unverified" && <Status status={integrity} />}
      {signOff === "DO NOT SHIP" && <Status status="failed">Do not ship</Status>}
      {tasks.blocked > 0 && (
        <Status status="blocked" quiet>
          {plural(tasks.blocked, "task")} held up
        </Status>
      )}
      {reasons.some(({ code }) => code === "sources_conflict") && (
        <Status status="conflicted" quiet>
          Sources disagree
        </Status>
      )}
      {partial && (
        <Status status="partial" quiet>
          Partly read
        </Status>
      )}
    </span>
  );
}

function Tasks({ tasks }: Pick<MissionItem, "tasks">): ReactNode {
  const { done, rest } = taskWords(tasks);
  if (tasks.total === 0) return <span className="muted">No tasks</span>;
  return (
    <>
      {done}
      {rest && <span className="detail">{rest}</span>}
    </>
  );
}

function Gaps({ gaps, tasks: { lackingOutput } }: Pick<MissionItem, "gaps" | "tasks">): ReactNode {
  const { delivered = 0, partial = 0, missing = 0 } = gaps ?? {};
  const count = partial + missing + lackingOutput;
  if (count === 0) return delivered > 0 ? "No gaps" : <span className="muted">Gaps unknown</span>;
  return (
    <>
      <Status status="partial" quiet>
        {plural(count, "gap")}
      </Status>
      {missing > 0 && <span className="detail">{missing} not delivered</span>}
      {partial > 0 && <span className="detail">{partial} only partly</span>}
      {lackingOutput > 0 && <span className="detail">{lackingOutput} without output</span>}
    </>
  );
}

function OpenDebt({ debt }: Pick<MissionItem, "debt">): ReactNode {
  if (!debt) return <span className="muted">Debt unknown</span>;
  if (debt.open === 0) return "No open debt";
  const gravest = SEVERITIES.find((severity) => debt.openBySeverity[severity]);
  return (
    <>
      <Status status={gravest ?? "unknown"} quiet>
        {gravest ? debt.openBySeverity[gravest] : debt.open} {gravest ?? "unrated"} debt
      </Status>
      {gravest && debt.openBySeverity[gravest] !== debt.open && (
        <span className="detail">{debt.open} in all</span>
      )}
    </>
  );
}

function Signals({ signals }: Pick<MissionItem, "signals">): ReactNode {
  const triggered = signals.filter((signal) => signal.triggered).length;
  const unknown = signals.filter(({ value }) => value === null).length;
  if (unknown === signals.length) return <span className="muted">Signals unknown</span>;
  return (
    <>
      {triggered > 0 ? (
        <Status status="triggered">{plural(triggered, "signal")} triggered</Status>
      ) : (
        "No signal triggered"
      )}
      {unknown > 0 && (
        <span className="detail">
          {unknown} of {signals.length} unknown
        </span>
      )}
    </>
  );
}
