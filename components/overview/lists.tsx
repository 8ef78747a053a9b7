import type { ReactNode } from "react";
import { ItemLink } from "@/components/item-link";
import { Link } from "@/components/link";
import { paths, type Scene } from "@/components/scene";
import { Status } from "@/components/status";
import { Where } from "@/components/table/cells";
import { type Column, Table } from "@/components/table/table";
import { Ago } from "@/components/time";
import { waitWords } from "@/server/contract/overview-wording";
import type { AttentionItem } from "@/server/contract/replies/findings";
import type { OverviewReply } from "@/server/contract/replies/overview";
import { cohortName, line } from "@/server/contract/wording";

type Props = { scene: Scene; overview: OverviewReply };

export function Waiting({ scene, overview: { waiting } }: Props): ReactNode {
  const columns: Column<AttentionItem>[] = [
    { header: "State", kind: "state", cell: ({ status }) => <Status status={status} /> },
    {
      header: "Subject and reason",
      kind: "subject",
      cell: ({ id, title, detail }) => (
        <>
          <Link href={paths.view(scene, "attention", {}, id)}>{title}</Link>
          <span className="detail">{detail}</span>
        </>
      ),
    },
    { header: "Resource", kind: "aside", cell: (item) => <Where scene={scene} {...item} /> },
    { header: "Has waited", kind: "time", cell: ({ since }) => waitWords(since, scene.snapshot.asOf) },
  ];
  return (
    <Table
      scene={scene}
      caption="What waits"
      columns={columns}
      sections={[{ rows: waiting.items, empty: "Nothing." }]}
    />
  );
}

export function Rollbacks({ scene, overview: { rolledBack } }: Props): ReactNode {
  if (rolledBack.count === 0) return null;
  const columns: Column<(typeof rolledBack.items)[number]>[] = [
    { header: "State", kind: "state", cell: () => <Status status="rolled_back" /> },
    {
      header: "Change",
      kind: "subject",
      cell: ({ id, title, cohort, by }) => (
        <>
          <ItemLink scene={scene} kind="attempt" id={id}>
            {title}
          </ItemLink>
          <span className="detail">{line(cohortName(cohort), by && `rolled back by ${by}`)}</span>
        </>
      ),
    },
    {
      header: "Resource",
      kind: "aside",
      cell: ({ project, cohort }) => <Where scene={scene} project={project} resource={cohort.resource} />,
    },
    { header: "When", kind: "time", cell: ({ at }) => <Ago scene={scene} at={at} /> },
  ];
  return (
    <Table scene={scene} caption="Rolled back" columns={columns} sections={[{ rows: rolledBack.items }]} />
  );
}
