import type { ReactNode } from "react";
import { type Params, paths, type Scene } from "@/components/scene";
import type { ListQuery } from "@/server/contract/requests/query";

type Props = { scene: Scene; list: string; query: ListQuery; barred: string | undefined };

/** Every row under the page's filters, not only this page of them. */
export function ExportLinks({ scene, list, query, barred }: Props): ReactNode {
  if (barred)
    return <span className="exports muted">Only an operator may export {barred}, which is restricted.</span>;
  const { limit: _limit, cursor: _cursor, ...asked } = query;
  const { watermark, asOf, projects, historical } = scene.snapshot;
  // The file holds what the reader sees, whatever has arrived since.
  const href = (params: Params): string =>
    paths.view(scene, "export", { ...params, at: watermark, asOf, present: historical ? null : "yes" });
  return (
    <span className="exports row">
      <span className="muted">Export</span>
      <a href={href({ ...asked, list, format: "csv" })}>CSV</a>
      <a href={href({ ...asked, list, format: "json" })}>JSON</a>
      {list === "activity" && projects.length === 1 && (
        <a href={href({ project: projects[0], format: "audit" })}>Signed ledger</a>
      )}
    </span>
  );
}
