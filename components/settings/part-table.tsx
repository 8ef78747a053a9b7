import type { ReactNode } from "react";
import { OtherProjects, PROJECTS_SHOWN } from "@/components/project-picks";
import type { Scene } from "@/components/scene";
import { Status } from "@/components/status";
import { type Column, Table } from "@/components/table/table";
import { Ago, Exact } from "@/components/time";
import type { PartStatus } from "@/server/contract/replies/maintenance";
import { line } from "@/server/contract/wording";
import { groupBy, sortBy } from "@/server/lib/collections";

const NAMES = { ledger: "Ledger", projection: "Stored state", sweep: "Sentinel sweep", source: null };

type Props = { scene: Scene; parts: PartStatus[]; rebuilds: boolean };

/** With `rebuilds`, it stands in a form whose buttons name a project. */
export function PartTable({ scene, parts, rebuilds }: Props): ReactNode {
  const columns: Column<PartStatus>[] = [
    { header: "State", kind: "state", cell: ({ state }) => <Status status={state} /> },
    {
      header: "Part",
      kind: "subject",
      cell: ({ project, kind, name, version, watermark, notes, error }) => (
        <>
          {NAMES[kind] ?? name}
          {rebuilds && kind === "projection" && " · "}
          {rebuilds && kind === "projection" && (
            <button type="submit" className="link" name="project" value={project}>
              Rebuild<span className="unseen"> {project}</span>
            </button>
          )}
          {watermark && (
            <span className="detail">
              {line(version !== null && `Version ${version}`, "Watermark")}{" "}
              <Exact scene={scene} at={watermark} />
            </span>
          )}
          {(error || notes[0]) && <p className={error ? "small bad" : "small muted"}>{error ?? notes[0]}</p>}
        </>
      ),
    },
    {
      header: "Last good",
      kind: "time",
      cell: ({ lastGoodAt, kind }) =>
        lastGoodAt ? <Ago scene={scene} at={lastGoodAt} /> : kind === "projection" ? "Not rebuilt" : "Never",
    },
  ];
  const projects = [...groupBy(parts, ({ project }) => project)];
  // A project in trouble comes first, so that none is cut off behind sound ones.
  const sections = sortBy(projects, ([, own]) => [Number(own.every(({ state }) => state === "current"))])
    .slice(0, PROJECTS_SHOWN)
    .map(([title, own]) => ({
      title,
      rows: own.map((part) => ({ id: `${title}/${part.kind}/${part.name}`, ...part })),
    }));
  const shown = sections.length > 0 ? sections : [{ rows: [], empty: "No projects yet." }];
  return (
    <>
      <Table scene={scene} caption="Status" columns={columns} sections={shown} />
      <OtherProjects count={projects.length} />
    </>
  );
}
