import type { ReactNode } from "react";
import { Link } from "@/components/link";
import { paths, type Scene } from "@/components/scene";
import { Status } from "@/components/status";
import { Subject } from "@/components/table/cells";
import { type Column, Table } from "@/components/table/table";
import { Clock } from "@/components/time";
import type { ActivityItem } from "@/server/contract/replies/activity";
import { groupBy } from "@/server/lib/collections";
import { dayName, zoneName } from "@/server/lib/zone";
import { type Event, foldEvents } from "./events";
import { Fate } from "./fate";

export function EntryTable({ scene, items }: { scene: Scene; items: ActivityItem[] }): ReactNode {
  const columns: Column<Event>[] = [
    { header: "Result", kind: "state", cell: ({ result }) => <Status status={result ?? "recorded"} quiet /> },
    {
      header: "What",
      kind: "subject",
      cell: ({ id, title, detail, reasons, others }) => (
        <>
          <Subject scene={scene} id={id} title={title}>
            {detail} <Fate of={{ reasons }} />
          </Subject>
          {others.map((other) => (
            <span key={other.id} className="detail also">
              {other.result && <Status status={other.result} quiet />}
              <Link href={paths.row(scene, other.id)} scroll={false}>
                {other.title}
              </Link>{" "}
              <Fate of={other} />
            </span>
          ))}
        </>
      ),
    },
    { header: "Who", kind: "aside", cell: ({ sender }) => <span className="clip">{sender.name}</span> },
    {
      header: "Project",
      kind: "aside",
      extra: true,
      cell: ({ project }) => <span className="clip">{project}</span>,
    },
    {
      header: "When",
      kind: "time",
      sort: "time",
      descending: true,
      cell: ({ position }) => <Clock scene={scene} at={position} />,
    },
  ];
  const sections = [...groupBy(foldEvents(items), ({ position }) => dayName(position, scene.zone))].map(
    ([title, rows]) => ({
      title,
      note: zoneName(rows[0]?.position ?? scene.snapshot.asOf, scene.zone),
      rows,
    }),
  );
  return <Table scene={scene} caption="Activity" columns={columns} sections={sections} defaultSort="time" />;
}
