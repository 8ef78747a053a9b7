import type { Ref, SnapshotReply } from "@/server/contract/replies/common";

export const ZONE_COOKIE = "ewb.zone";

export type Params = Record<string, string | number | null | undefined>;

/** Where the reader stands: the URL is the view. */
export type Scene = {
  view: string;
  selected: string | null;
  params: Record<string, string>;
  snapshot: SnapshotReply;
  /** Not the present: a past instant, or a later page of a list. */
  past: boolean;
  /** The reader's time zone. */
  zone: string;
  /** The projects in which actions are on offer. None in the past. */
  operates: string[];
  admin: boolean;
};

const VIEW_OF_KIND: Record<string, string> = {
  goal: "proofs",
  attempt: "verification",
  cohort: "autonomy",
  finding: "findings",
  entry: "activity",
  mission: "missions",
  proposal: "missions",
};

/** `after` is where a later page begins, and `cursor` keeps it at the instant of the first. */
export const FIRST_PAGE = { cursor: null, after: null };

function href(view: string, id: string | null, params: Params): string {
  const given = Object.entries(params).flatMap(([name, value]) =>
    value === null || value === undefined ? [] : [[name, String(value)]],
  );
  const query = new URLSearchParams(given).toString().replaceAll("%3A", ":");
  return `/${view}${id ? `/${encodeURIComponent(id)}` : ""}${query && `?${query}`}`;
}

/** The name of every page. Each keeps the instant that the reader is looking at. */
export const paths = {
  /** This page, with some parameters changed. */
  here: (scene: Scene, changes: Params = {}): string =>
    href(scene.view, scene.selected, { ...scene.params, ...changes }),

  /** This list, with another row open, or none. */
  row: (scene: Scene, id: string | null): string => href(scene.view, id, scene.params),

  /** This list from its first page, with some parameters changed. */
  list: (scene: Scene, changes: Params): string =>
    href(scene.view, null, { ...scene.params, ...FIRST_PAGE, ...changes }),

  view: (
    { params: { project, at, asOf } }: Scene,
    view: string,
    params: Params = {},
    id: string | null = null,
  ): string => href(view, id, { project, at, asOf, ...params }),

  item: (scene: Scene, { kind, id }: Ref): string | null => {
    const view = VIEW_OF_KIND[kind];
    return view ? paths.view(scene, view, {}, id) : null;
  },

  /** This page at another instant, or in the present. */
  at: (scene: Scene, at: string | null): string => paths.here(scene, { at, asOf: null, cursor: null }),

  /** This page as it is now seen, for ever. */
  exact: (scene: Scene): string =>
    paths.here(scene, { at: scene.snapshot.watermark, asOf: scene.snapshot.asOf, cursor: null }),
};
