import type { ReactNode } from "react";
import { Link } from "@/components/link";
import { paths, type Scene } from "@/components/scene";
import { StatusOrLevel } from "@/components/status-or-level";
import { Subject, Where } from "@/components/table/cells";
import { type Column, Table } from "@/components/table/table";
import { Ago } from "@/components/time";
import type { Hit, SearchReply } from "@/server/contract/replies/search";
import { groupBy } from "@/server/lib/collections";

const KINDS: Record<string, { title: string; view: string }> = {
  attempt: { title: "Changes and attempts", view: "verification" },
  entry: { title: "Evidence", view: "activity" },
  cohort: { title: "Cohorts", view: "autonomy" },
  goal: { title: "Goals", view: "proofs" },
  mission: { title: "Missions", view: "missions" },
  finding: { title: "Findings", view: "findings" },
};

export function HitTable({ scene, reply: { items, more } }: { scene: Scene; reply: SearchReply }): ReactNode {
  const columns: Column<Hit>[] = [
    { header: "State", kind: "state", cell: ({ status }) => status && <StatusOrLevel status={status} /> },
    {
      header: "Subject",
      kind: "subject",
      cell: ({ subject, title, detail }) => (
        <Subject scene={scene} id={subject.id} title={title}>
          {detail}
        </Subject>
      ),
    },
    { header: "Project", kind: "aside", cell: ({ project }) => <Where scene={scene} project={project} /> },
    { header: "When", kind: "time", cell: ({ at }) => at && <Ago scene={scene} at={at} /> },
  ];
  const sections = [...groupBy(items, ({ subject }) => subject.kind)].map(([kind, hits]) => {
    const { title, view } = KINDS[kind] ?? { title: kind, view: "activity" };
    const all = (
      <Link href={paths.view(scene, view, { q: scene.params.q })}>The first {hits.length}; see them all</Link>
    );
    return {
      title,
      note: more.includes(kind) ? all : hits.length,
      rows: hits.map((hit) => ({ ...hit, id: hit.subject.id })),
    };
  });
  return <Table scene={scene} caption="Matches" columns={columns} sections={sections} />;
}
