import type { ReactNode } from "react";
import { ActionForm } from "@/components/actions/action-form";
import type { Submit } from "@/components/actions/reply";
import { paths, type Scene } from "@/components/scene";
import { Status } from "@/components/status";
import { Subject, Where } from "@/components/table/cells";
import { type Column, Table } from "@/components/table/table";
import { Ago } from "@/components/time";
import type { FindingItem } from "@/server/contract/replies/findings";
import { line, words } from "@/server/contract/wording";

const FORM = "acknowledge-several";

type Props = { scene: Scene; items: FindingItem[]; submitForEach: Submit };

export function FindingTable({ scene, items, submitForEach }: Props): ReactNode {
  const tickable = ({ state, project }: FindingItem): boolean =>
    state === "active" && scene.operates.includes(project);
  const several = items.some(tickable);
  const requestId = crypto.randomUUID();
  const tick: Column<FindingItem> = {
    header: "Tick",
    kind: "aside",
    cell: (item) =>
      tickable(item) && (
        <input
          key={requestId}
          type="checkbox"
          form={FORM}
          name="subject"
          value={`${item.id}@${item.revision}`}
          aria-label={`Tick ${item.title}`}
        />
      ),
  };
  const columns: Column<FindingItem>[] = [
    {
      header: "Severity",
      kind: "state",
      cell: ({ severity, state }) => <Status status={severity} quiet={state === "resolved"} />,
    },
    {
      header: "Finding",
      kind: "subject",
      cell: ({ id, title, detector, affectsAuthority, escalated }) => (
        <Subject scene={scene} id={id} title={title}>
          {line(words(detector), affectsAuthority && "affects authority", escalated && "escalated")}
        </Subject>
      ),
    },
    { header: "State", kind: "fact", cell: ({ state }) => <Status status={state} quiet /> },
    { header: "Resource", kind: "aside", extra: true, cell: (item) => <Where scene={scene} {...item} /> },
    {
      header: "Opened",
      kind: "time",
      sort: "time",
      descending: true,
      cell: (item) => <Ago scene={scene} at={item.openedAt} />,
    },
    {
      header: "Last seen",
      kind: "time",
      extra: true,
      cell: (item) => <Ago scene={scene} at={item.lastObserved} />,
    },
    ...(several ? [tick] : []),
  ];
  return (
    <>
      <Table
        scene={scene}
        caption="Findings"
        columns={columns}
        sections={[{ rows: items }]}
        defaultSort="time"
      />
      {several && (
        <div className="inset actions">
          <ActionForm
            id={FORM}
            requestId={requestId}
            request={{ action: "finding.acknowledge" }}
            back={paths.list(scene, {})}
            submit={submitForEach}
            label="Acknowledge the ticked findings"
            consequence="Each is acknowledged on the revision shown here, with an answer of its own. Authority does not change."
          />
        </div>
      )}
    </>
  );
}
