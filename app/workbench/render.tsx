import type { ReactNode } from "react";
import { signOutAction } from "@/app/auth/actions";
import { requireCaller } from "@/app/auth/caller";
import { Frame } from "@/components/frame/frame";
import type { Scene } from "@/components/scene";
import { activeFilters, filterLabel } from "@/components/table/filters";
import { sharedDatabase } from "@/db/database";
import { may } from "@/server/access/caller";
import { parseInput } from "@/server/contract/parse";
import type { Answered } from "@/server/contract/replies/page";
import { ListQuery } from "@/server/contract/requests/query";
import { formatTime } from "@/server/lib/time";
import { selectAnswers } from "@/server/reporting/activity/answers";
import { attentionList, countAttention } from "@/server/reporting/attention/list";
import { openBookmark, type Place, readAt, toBookmark } from "@/server/reporting/paging/list";
import { authorizedKeys, type Snapshot } from "@/server/reporting/snapshot";
import { describeSnapshot } from "@/server/reporting/status";
import { missing, renderRefusal } from "./refusal";
import { type PageProps, type PageRequest, pageRequest } from "./request";

/** What a page is drawn from. Selectors run now, inside the snapshot; components render after it has closed. */
export type Drawing = { snapshot: Snapshot; scene: Scene; place: Place; answers: Answered[] };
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
    if (request.selected && !/^[\w.-]{1,256}$/.test(request.selected)) missing();
    const query = parseInput(ListQuery, request.params);
    return await readAt(sharedDatabase(), caller, list ?? { name: view }, query, async (snapshot, opened) => {
      const scene = await loadScene(snapshot, view, request);
      const { after } = request.params;
      const place = list && after && !query.cursor ? openBookmark(snapshot, list.name, query, after) : opened;
      const answers = await selectAnswers(snapshot, request.requestIds);
      const drawn = await draw({
        snapshot,
        scene,
        place,
        // A page that is loaded again must not announce what has been undone since.
        answers: answers.filter(({ answer }) => request.isLookUp || !answer?.isSuperseded),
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
          signOut={signOutAction}
        />
      );
    });
  } catch (error) {
    return renderRefusal(error, view, request);
  }
}

async function loadScene(
  snapshot: Snapshot,
  view: string,
  { selected, params, zone }: PageRequest,
): Promise<Scene> {
  const operates = snapshot.historical
    ? []
    : authorizedKeys(snapshot).filter((key) => may(snapshot.caller, "act", key));
  const past = snapshot.historical || params.cursor !== undefined;
  const place = params.cursor && { after: toBookmark(snapshot, params.cursor) };
  return {
    view,
    selected,
    params: { ...params, ...place },
    zone,
    past,
    operates,
    admin: snapshot.caller.admin,
    snapshot: await describeSnapshot(snapshot),
  };
}
