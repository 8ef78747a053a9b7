import { constructTable, FlexRender, tableFeatures } from "@tanstack/react-table";
import { storeReactivityBindings } from "@tanstack/table-core/store-reactivity-bindings";
import type { ReactNode } from "react";
import { Link } from "@/components/link";
import { FIRST_PAGE, paths, type Scene } from "@/components/scene";

/** A column's kind sets its width, and its place in a row on a phone. An `extra` one goes when room is short, and a `figure` takes its header along. */
type Meta = {
  kind: "state" | "subject" | "fact" | "figure" | "aside" | "time";
  extra?: boolean;
  sort?: string;
  descending?: boolean;
};

export type Column<Row> = Meta & { header: string; cell: (row: Row) => ReactNode };
export type Section<Row> = { title?: string; note?: ReactNode; rows: Row[]; empty?: ReactNode };

type Props<Row> = {
  scene: Scene;
  caption: string;
  columns: Column<Row>[];
  sections: Section<Row>[];
  /** The list's order when the URL names none. */
  defaultSort?: string;
};

const features = tableFeatures({ coreReactivityFeature: storeReactivityBindings(), columnMeta: {} as Meta });

/** One native table of rows that are already sorted, filtered and paged. `useTable` is a hook, and would send it all as script. */
export function Table<Row extends { id: string }>({
  scene,
  caption,
  columns,
  sections,
  defaultSort,
}: Props<Row>): ReactNode {
  const table = constructTable<typeof features, Row>({
    features,
    data: sections.flatMap(({ rows }) => rows),
    columns: columns.map(({ header, cell, ...meta }) => ({
      id: header,
      meta,
      header: () => (
        <Header scene={scene} label={header} meta={meta} sorted={scene.params.sort ?? defaultSort} />
      ),
      cell: ({ row }) => cell(row.original),
    })),
  });
  const rows = [...table.getRowModel().rows];
  return (
    <table className="table">
      <caption className="unseen">{caption}</caption>
      <thead>
        {table.getHeaderGroups().map(({ id, headers }) => (
          <tr key={id}>
            {headers.map((header) => (
              <FlexRender key={header.id} header={header} />
            ))}
          </tr>
        ))}
      </thead>
      {sections.map(({ title, note, empty, rows: own }) => (
        <tbody key={title ?? caption}>
          {title && (
            <tr className="section">
              <th scope="rowgroup" colSpan={columns.length}>
                {title} <span className="muted">{note}</span>
              </th>
            </tr>
          )}
          {own.length === 0 && (
            <tr>
              <td colSpan={columns.length}>{empty}</td>
            </tr>
          )}
          {rows.splice(0, own.length).map((row) => (
            <tr key={row.original.id} aria-current={row.original.id === scene.selected || undefined}>
              {row.getAllCells().map((cell) => {
                const { meta } = cell.column.columnDef;
                const Cell = meta?.kind === "subject" ? "th" : "td";
                return (
                  <Cell
                    key={cell.id}
                    scope={Cell === "th" ? "row" : undefined}
                    className={cellClass(meta)}
                    data-label={meta?.kind === "figure" ? cell.column.id : undefined}
                  >
                    <FlexRender cell={cell} />
                  </Cell>
                );
              })}
            </tr>
          ))}
        </tbody>
      ))}
    </table>
  );
}

function Header({
  scene,
  label,
  meta,
  sorted,
}: {
  scene: Scene;
  label: string;
  meta?: Meta;
  sorted?: string;
}): ReactNode {
  const sort = meta?.sort;
  const active = sort !== undefined && sorted?.replace(/^-/, "") === sort;
  const descending = Boolean(meta?.descending) !== sorted?.startsWith("-");
  return (
    <th
      scope="col"
      className={cellClass(meta)}
      aria-sort={active ? (descending ? "descending" : "ascending") : undefined}
    >
      {sort ? (
        <Link
          href={paths.here(scene, { sort: sorted === sort ? `-${sort}` : sort, ...FIRST_PAGE })}
          scroll={false}
        >
          {label}
          {active && <span aria-hidden="true">{descending ? " ↓" : " ↑"}</span>}
        </Link>
      ) : (
        label
      )}
    </th>
  );
}

function cellClass(meta: Meta | undefined): string {
  return `${meta?.kind}${meta?.extra ? " extra" : ""}`;
}
