import type { ReactNode } from "react";
import { ActionForm } from "@/components/actions/action-form";
import type { Submit } from "@/components/actions/reply";
import { Field } from "@/components/field";
import { paths, type Scene } from "@/components/scene";
import { Status } from "@/components/status";
import { Subject, Where } from "@/components/table/cells";
import { type Column, Table } from "@/components/table/table";
import { Ago } from "@/components/time";
import type { FindingItem } from "@/server/contract/replies/findings";
import { line, words } from "@/server/contract/wording";
import { SuppressionField } from "./finding-actions";
import { TickAll } from "./tick-all";

const FORM = "several-findings";

type Props = { scene: Scene; items: FindingItem[]; submitForEach: Submit };

export function FindingTable({ scene, items, submitForEach }: Props): ReactNode {
  const tickable = ({ state, project }: FindingItem): boolean =>
    state !== "resolved" && scene.operates.includes(project);
  const several = items.some(tickable);
  const requestId = crypto.randomUUID();
  const tick: Column<FindingItem> = {
    header: "Tick",
    kind: "aside",
    cell: (item) =>
      tickable(item) && (
        <label className="tick">
          <input
            key={requestId}
            type="checkbox"
            form={FORM}
            name="subject"
            value={`${item.id}@${item.revision}`}
            aria-label={`Tick ${item.title}`}
          />
        </label>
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
      cell: ({ id, title, detail, detector, affectsAuthority, escalated }) => (
        <Subject scene={scene} id={id} title={title}>
          {line(words(detector), affectsAuthority && "affects authority", escalated && "escalated", detail)}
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
        <div className="inset stack several-rows">
          <TickAll key={requestId} form={FORM} />
          <ActionForm
            id={FORM}
            requestId={requestId}
            request={{ action: "finding.acknowledge" }}
            back={paths.here(scene, { cursor: null })}
            submit={submitForEach}
            label="The ticked findings"
            choices={{
              "finding.acknowledge": "Acknowledge the ticked findings",
              "finding.suppress": "Suppress them",
              ...(items.some((item) => tickable(item) && item.remediable) && {
                "finding.remediate": "Record their remediation",
              }),
            }}
            consequence="Each is acted on as it is shown here, and one that has changed since is left alone. Only a remediation resolves a finding."
          >
            <div className="question">
              <Field label="Reason, to suppress or remediate">
                <input name="reason" maxLength={4000} autoComplete="off" />
              </Field>
              <SuppressionField label="Suppress for" />
            </div>
          </ActionForm>
        </div>
      )}
    </>
  );
}
