import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { signOutAction } from "@/app/auth/actions";
import { requireCaller } from "@/app/auth/caller";
import { Alone } from "@/components/frame/alone";
import { Frame } from "@/components/frame/frame";
import type { Scene } from "@/components/scene";
import { Status } from "@/components/status";
import { activeFilters, filterLabel } from "@/components/table/filters";
import { isUnreachable, sharedDatabase } from "@/db/database";
import { may } from "@/server/access/caller";
import { parseInput } from "@/server/evidence/parse";
import { Problem } from "@/server/evidence/problem";
import { ListQuery } from "@/server/evidence/query";
import { formatTime } from "@/server/evidence/time";
import { attentionList, countAttention } from "@/server/reporting/attention/list";
import { instant } from "@/server/reporting/item";
import { type Place, readAt } from "@/server/reporting/list";
import type { Outcome } from "@/server/reporting/replies/page";
import { selectOutcomes } from "@/server/reporting/requests";
import { authorizedKeys, type Snapshot } from "@/server/reporting/snapshot";
import { describeSnapshot, sweptAt } from "@/server/reporting/status";
import { type PageProps, type PageRequest, pageRequest, withQuery } from "./request";

/** What a page is drawn from. Selectors run now, inside the snapshot; components render after it has closed. */
export type Drawing = { snapshot: Snapshot; scene: Scene; place: Place; outcomes: Outcome[] };
export type Drawn = { title: string; children: ReactNode; pane?: ReactNode };

type Options = { view: string; list?: { name: string } };

/** Every page in the frame: one caller, one snapshot, and the rail and the strip from that same snapshot. */
export async function renderPage(
  { view, list }: Options,
  props: PageProps,
  draw: (drawing: Drawing) => Promise<Drawn>,
): Promise<ReactNode> {
  const request = await pageRequest(view, props);
  try {
    const caller = await requireCaller();
    const query = parseInput(ListQuery, request.params);
    return await readAt(sharedDatabase(), caller, list ?? { name: view }, query, async (snapshot, place) => {
      const scene = await sceneOf(snapshot, view, request);
      const drawn = await draw({
        snapshot,
        scene,
        place,
        outcomes: await selectOutcomes(snapshot, request.requestIds),
      });
      // Elsewhere, a state or a search means something else than it does in Attention.
      const { resource, capability, agent, model, mission } = place.query;
      const filters = list === attentionList ? place.query : { resource, capability, agent, model, mission };
      return (
        <Frame
          {...drawn}
          scene={scene}
          now={formatTime(snapshot.now)}
          scope={snapshot.authorized}
          filters={activeFilters(scene).map((name) => filterLabel(scene, name))}
          counts={await countAttention(snapshot, filters)}
          sweptAt={instant(sweptAt(snapshot))}
          signOut={signOutAction}
        />
      );
    });
  } catch (error) {
    return renderRefusal(error, view, request);
  }
}

async function sceneOf(
  snapshot: Snapshot,
  view: string,
  { selected, params, zone }: PageRequest,
): Promise<Scene> {
  const operates = snapshot.historical
    ? []
    : authorizedKeys(snapshot).filter((key) => may(snapshot.caller, "act", key));
  const past = snapshot.historical || params.cursor !== undefined;
  return { view, selected, params, zone, past, operates, snapshot: await describeSnapshot(snapshot) };
}

function renderRefusal(error: unknown, view: string, { path, params }: PageRequest): ReactNode {
  if (isUnreachable(error)) {
    return (
      <Alone title="The database cannot be reached" error>
        <p>
          <Status status="unavailable">Nothing is known.</Status> This is an outage, not an all clear. Agents
          that ask for admission get no answer until the database is back.
        </p>
        <p>
          <a href={withQuery(path, params)}>Retry</a>
        </p>
      </Alone>
    );
  }
  if (!(error instanceof Problem)) throw error;
  const { cursor, ...rest } = params;
  // A cursor is its reader's own, so somebody else's link to a later page opens the first.
  if (cursor && error.code === "invalid_cursor") redirect(withQuery(path, rest));
  return (
    <Alone title="This link cannot be opened" error>
      <p>{error.message}</p>
      <p>
        <a href={`/${view}`}>Open the page without its filters</a>
      </p>
    </Alone>
  );
}
