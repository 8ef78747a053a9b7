import type { Link } from "@/server/contract/fields";
import type { OutsideLink } from "@/server/contract/replies/common";
import { formatTime, type Micros } from "@/server/lib/time";
import type { Entry } from "@/server/rules/entry";

export function instant(time: Micros | null | undefined): string | null {
  return time === null || time === undefined ? null : formatTime(time);
}

/** The links that these entries' senders gave, each once. */
export function collectLinks(entries: Entry[]): OutsideLink[] {
  const links = entries.flatMap(({ body }): Link[] => ("links" in body && body.links) || []);
  const unique = new Map(
    links.map(({ kind, ref = null, url = null }) => [[kind, ref, url].join(), { kind, ref, url }]),
  );
  return [...unique.values()];
}
