import type { Link } from "@/server/contract/fields";
import type { OutsideLink, Ref } from "@/server/contract/replies/common";
import { formatTime, type Micros } from "@/server/lib/time";
import type { Entry } from "@/server/rules/entry";

const KINDS: Record<string, string> = {
  att: "attempt",
  coh: "cohort",
  gol: "goal",
  fnd: "finding",
  ent: "entry",
  src: "source",
  mis: "mission",
  prp: "proposal",
};

export function instant(time: Micros | null | undefined): string | null {
  return time === null || time === undefined ? null : formatTime(time);
}

/** An id's prefix says what kind of thing it names. */
export function toRef(id: string | null | undefined): Ref | null {
  const kind = KINDS[/^([a-z]{3})_[0-9a-f]{24}$/.exec(id ?? "")?.[1] ?? ""];
  return id && kind ? { kind, id } : null;
}

/** The links that these entries' senders gave, each once. */
export function collectLinks(entries: Entry[]): OutsideLink[] {
  const links = entries.flatMap(({ body }): Link[] => ("links" in body && body.links) || []);
  const unique = new Map(
    links.map(({ kind, ref = null, url = null }) => [[kind, ref, url].join(), { kind, ref, url }]),
  );
  return [...unique.values()];
}
