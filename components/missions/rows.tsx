import type { ReactNode } from "react";
import { ItemLink } from "@/components/item-link";
import type { Scene } from "@/components/scene";
import { Status } from "@/components/status";
import type { MissionDetail } from "@/server/contract/replies/missions";

const ROWS_SHOWN = 8;

export type MissionProps = { scene: Scene; mission: MissionDetail };
export type Row = { key: string; status: string; label?: string; title: ReactNode; note?: ReactNode };

/** Statuses beside their subjects. The first few are in view, and the rest one click away. */
export function Rows({
  rows,
  shown = ROWS_SHOWN,
  more = "more",
}: {
  rows: Row[];
  shown?: number;
  more?: string;
}): ReactNode {
  const rest = rows.slice(shown);
  return (
    <>
      <Lines rows={rows.slice(0, shown)} />
      {rest.length > 0 && (
        <details>
          <summary>
            {rest.length} {more}
          </summary>
          <Lines rows={rest} />
        </details>
      )}
    </>
  );
}

function Lines({ rows }: { rows: Row[] }): ReactNode {
  return (
    rows.length > 0 && (
      <ul className="lines ledgered">
        {rows.map(({ key, status, label, title, note }) => (
          <li key={key}>
            <Status status={status} quiet>
              {label}
            </Status>
            <div>
              {title}
              {note && <div className="small muted">{note}</div>}
            </div>
          </li>
        ))}
      </ul>
    )
  );
}

/** Leads to the entry that says so. */
export function Cited({
  scene,
  entry,
  children,
}: {
  scene: Scene;
  entry: string | null;
  children: ReactNode;
}): ReactNode {
  return entry ? (
    <ItemLink scene={scene} kind="entry" id={entry}>
      {children}
    </ItemLink>
  ) : (
    children
  );
}
