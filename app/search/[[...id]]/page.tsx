import type { ReactNode } from "react";
import { drawPane } from "@/app/workbench/panes";
import { type Drawing, renderPage } from "@/app/workbench/render";
import type { PageProps } from "@/app/workbench/request";
import { Heading } from "@/components/frame/heading";
import { AuditPane } from "@/components/search/audit-pane";
import { HitTable } from "@/components/search/hit-table";
import { SearchForm, SearchHelp } from "@/components/search/search-form";
import { selectAudit } from "@/server/reporting/search/audit";
import { selectSearch } from "@/server/reporting/search/search";
import { selectSince } from "@/server/reporting/since";

export default function SearchPage(props: PageProps): Promise<ReactNode> {
  return renderPage({ view: "search" }, props, async (drawing) => {
    const { snapshot, place } = drawing;
    const { q } = place.query;
    const reply = q ? await selectSearch(snapshot, q) : null;
    const [only, another] =
      reply?.items.filter(({ exact, subject }) => exact && subject.kind === "attempt") ?? [];
    // The one change that was asked for opens by itself. Closing it leads to `list`, so that it stays closed.
    const { params, selected: asked } = drawing.scene;
    const selected = asked ?? (only && !another && !params.list ? only.subject.id : null);
    const scene = { ...drawing.scene, selected, params: only ? { ...params, list: "1" } : params };
    const pane = (await drawAudit({ ...drawing, scene })) ?? (await drawPane({ ...drawing, scene }));
    const children = (
      <>
        <Heading title="Search" />
        <SearchForm scene={scene} />
        {reply?.items.length ? <HitTable scene={scene} reply={reply} /> : <SearchHelp scene={scene} />}
      </>
    );
    return { title: [pane?.title ?? q, "Search"].filter(Boolean).join(" · "), children, pane: pane?.node };
  });
}

async function drawAudit({ snapshot, scene, answers }: Drawing): ReturnType<typeof drawPane> {
  const audit = scene.selected && (await selectAudit(snapshot, scene.selected));
  if (!audit) return undefined;
  const since = await selectSince(snapshot, audit.attempt.id);
  return {
    title: audit.attempt.attempt,
    node: <AuditPane scene={scene} since={since} answers={answers} audit={audit} />,
  };
}
