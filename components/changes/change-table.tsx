import type { ReactNode } from "react";
import { joined } from "@/components/item-link";
import { Link } from "@/components/link";
import { paths, type Scene } from "@/components/scene";
import { StatusOrLevel } from "@/components/status-or-level";
import { Subject, Where } from "@/components/table/cells";
import { type Column, Table } from "@/components/table/table";
import { Exact } from "@/components/time";
import {
  type Change,
  type ChangesReply,
  DIRECTIONS,
  type Direction,
} from "@/server/contract/replies/changes";
import { capitalised, plural } from "@/server/contract/wording";

const TITLES: Record<Direction, string> = {
  worse: "Got worse",
  passing: "Came and went",
  better: "Got better",
  other: "New or changed",
};

const NOUNS: Record<string, [one: string, many?: string]> = {
  attempt: ["attempt"],
  verification: ["verification"],
  proof: ["proof"],
  judgement: ["judgement"],
  probe: ["probe"],
  scan: ["scan"],
  admission: ["recorded admission"],
  action: ["operator’s action", "operators’ actions"],
  "access.changed": ["change of access", "changes of access"],
};

type Props = { scene: Scene; reply: ChangesReply };

export function ChangeTable({ scene, reply }: Props): ReactNode {
  const { items, totals } = reply;
  const columns: Column<Change>[] = [
    { header: "State", kind: "state", cell: ({ status }) => <StatusOrLevel status={status} /> },
    { header: "Subject", kind: "subject", cell: (change) => <About scene={scene} change={change} /> },
    { header: "Change", kind: "fact", cell: (change) => <Move change={change} /> },
    {
      header: "Project",
      kind: "aside",
      extra: true,
      cell: ({ project }) => <Where scene={scene} project={project} />,
    },
  ];
  const sections = DIRECTIONS.filter((direction) => totals[direction] > 0).map((direction) => {
    const rows = items
      .filter((item) => item.direction === direction)
      .map((item) => ({ ...item, id: item.subject.id }));
    const total = totals[direction];
    return {
      title: TITLES[direction],
      note: rows.length < total ? `the first ${rows.length} of ${total}` : total,
      rows,
    };
  });
  return (
    <>
      <Arrivals scene={scene} reply={reply} />
      {sections.length > 0 ? (
        <Table scene={scene} caption="Changes" columns={columns} sections={sections} />
      ) : (
        <div className="empty stack">
          <h2>No state changed</h2>
          <p>
            What was wrong before is still wrong: <Link href={paths.view(scene, "attention")}>Attention</Link>{" "}
            has whatever is open.
          </p>
        </div>
      )}
    </>
  );
}

function About({
  scene,
  change: { subject, project, title, detail },
}: {
  scene: Scene;
  change: Change;
}): ReactNode {
  if (paths.item(scene, subject)) {
    return (
      <Subject scene={scene} id={subject.id} title={title}>
        {detail}
      </Subject>
    );
  }
  const state = subject.kind === "policy" ? "policy.updated" : subject.kind;
  return (
    <>
      <Link href={paths.view(scene, "activity", { project, state })}>{title}</Link>
      {detail && <span className="detail">{detail}</span>}
    </>
  );
}

function Move({ change: { before, after } }: { change: Change }): ReactNode {
  if (before === null) return `New: ${after}`;
  return (
    <>
      <span className="muted">
        {capitalised(before)} <span aria-hidden="true">→</span>
        <span className="unseen">, then</span>
      </span>{" "}
      {after}
    </>
  );
}

function Arrivals({ scene, reply: { since, arrived, arrivedCapped } }: Props): ReactNode {
  const link = (text: string, state?: string): ReactNode => (
    <Link href={paths.view(scene, "activity", { since, state })}>{text}</Link>
  );
  const total = Object.values(arrived).reduce((sum, count) => sum + count, 0);
  const kinds = Object.entries(NOUNS).map(
    ([type, noun]) => arrived[type] && link(plural(arrived[type], ...noun), type),
  );
  return (
    <p className="inset">
      Since <Exact scene={scene} at={since} />,{" "}
      {total === 0 ? "nothing has arrived" : "the ledger has gained "}
      {total > 0 && link(`${arrivedCapped ? "at least " : ""}${plural(total, "entry", "entries")}`)}
      {!arrivedCapped && kinds.some(Boolean) && <>, with {joined(kinds)}</>}.
    </p>
  );
}
