import { cookies } from "next/headers";
import { redirect } from "next/navigation";
import { LOOK_UP_PARAM, REQUEST_PARAM } from "@/components/actions/reply";
import { ZONE_COOKIE } from "@/components/scene";
import { PAGE_ROWS_MAX } from "@/server/contract/limits";
import { givenParameters } from "@/server/contract/requests/query";
import { findZone, fromWallClock } from "@/server/lib/zone";

export type PageProps = {
  params: Promise<{ id?: string[] }>;
  searchParams: Promise<Record<string, string | string[] | undefined>>;
};

export type PageRequest = {
  path: string;
  selected: string | null;
  params: Record<string, string>;
  requestIds: string[];
  /** The reader asked what became of them. */
  isLookUp: boolean;
  zone: string;
};

const WALL_CLOCK = /^\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d)?$/;

async function readerZone(): Promise<string> {
  return findZone((await cookies()).get(ZONE_COOKIE)?.value ?? "UTC") ?? "UTC";
}

/** Reads the URL. A form's fields are first sent on to the clean link that means the same to every reader. */
export async function pageRequest(view: string, props: PageProps): Promise<PageRequest> {
  const selected = (await props.params).id?.join("/") ?? null;
  const path = `/${view}${selected ? `/${selected}` : ""}`;
  const zone = await readerZone();
  const sent = await props.searchParams;
  const {
    [REQUEST_PARAM]: requests,
    [LOOK_UP_PARAM]: lookedUp,
    when,
    ...params
  } = givenParameters(Object.entries(sent));

  const local = Object.entries({ at: when, since: params.since, until: params.until }).flatMap(
    ([name, wall]) => {
      const instant = wall && WALL_CLOCK.test(wall) && fromWallClock(wall, zone);
      return instant ? [[name, instant]] : [];
    },
  );
  if (local.length > 0 || Object.values(sent).includes("")) {
    redirect(withQuery(path, { ...params, ...Object.fromEntries(local) }));
  }
  const requestIds = (lookedUp ?? requests)?.split(",").slice(0, PAGE_ROWS_MAX) ?? [];
  return { path, selected, params, zone, requestIds, isLookUp: lookedUp !== undefined };
}

export function withQuery(path: string, params: Record<string, string>): string {
  const query = new URLSearchParams(params).toString();
  return query ? `${path}?${query}` : path;
}
