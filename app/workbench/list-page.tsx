import type { ReactNode } from "react";
import { Answers } from "@/components/actions/answers";
import { Heading, SearchBox } from "@/components/frame/heading";
import type { Scene } from "@/components/scene";
import { Empty, type Nothing } from "@/components/table/empty";
import { ExportLinks } from "@/components/table/export-links";
import { FilterChips, FilterMenu } from "@/components/table/filters";
import { Pager } from "@/components/table/pager";
import { barredFromExport } from "@/server/reporting/exports/access";
import { type List, parseSlice, selectList, toBookmark } from "@/server/reporting/paging/list";
import { authorizedKeys } from "@/server/reporting/snapshot";
import { drawPane } from "./panes";
import { type Drawing, renderPage } from "./render";
import type { PageProps } from "./request";

export type ListView<Item> = {
  view: string;
  title: string;
  list: List<Item, unknown>;
  nothing: Nothing;
  /** Links beside the title. */
  links?: (scene: Scene) => ReactNode;
  /** What the search box finds. Without it, the box searches everything. */
  finds?: string;
  /** Null when there is nothing to show. */
  table(items: Item[], drawing: Drawing): ReactNode | Promise<ReactNode>;
};

/** A view: one list, with the detail of a selected row beside it. */
export function listPage<Item>({
  view,
  title,
  list,
  nothing,
  links,
  finds,
  table,
}: ListView<Item>): (props: PageProps) => Promise<ReactNode> {
  return (props) =>
    renderPage({ view, list }, props, async (drawing) => {
      const { snapshot, scene, place, answers } = drawing;
      const { items, nextCursor, ignoredFilters } = await selectList(snapshot, list, place);
      const facets = await list.facets(snapshot, parseSlice(list, place.query).filters);
      const keys = authorizedKeys(snapshot);
      const project = keys.length > 1 ? keys.map((value) => ({ value, count: null })) : [];
      const pane = await drawPane(drawing);
      const { q, cursor: _cursor, after: _after, ...kept } = scene.params;
      const { at, asOf } = kept;
      const children = (
        <>
          <Heading title={title} links={links?.(scene)}>
            {finds ? (
              <SearchBox action={`/${view}`} label={finds} value={q} keep={kept} />
            ) : (
              <SearchBox action="/search" label="Commit, pull request or name" keep={{ at, asOf }} />
            )}
            <FilterMenu
              scene={scene}
              facets={{ ...facets, project }}
              filters={list.filters}
              sorts={list.sorts}
            />
          </Heading>
          <FilterChips scene={scene} ignored={ignoredFilters} />
          {!pane && answers.length > 0 && (
            <div className="inset">
              <Answers scene={scene} answers={answers} />
            </div>
          )}
          {(await table(items, drawing)) || <Empty scene={scene} nothing={nothing} />}
          <Pager
            scene={scene}
            next={nextCursor ? { cursor: nextCursor, after: toBookmark(snapshot, nextCursor) } : null}
          >
            {items.length > 0 && (
              <ExportLinks
                scene={scene}
                list={list.name}
                query={place.query}
                barred={barredFromExport(snapshot)?.key}
              />
            )}
          </Pager>
        </>
      );
      return { title: pane ? `${pane.title} · ${title}` : title, children, pane: pane?.node };
    });
}
