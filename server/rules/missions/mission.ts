import { PART_TYPES, type Part, type PartRecord, type PartType } from "@/server/contract/records/mission";
import type { MissionRecord } from "@/server/contract/records/mission/work";
import { groupBy, sortBy } from "@/server/lib/collections";

/** What a mission says of itself. */
export type Head = Omit<MissionRecord, "reading"> & { unread: { file: string; problem: string }[] };

/** The standing evidence of one mission. Each list is oldest first. */
export type Mission = { key: string; head: Head | null } & { [Type in PartType]: Part<Type>[] };

export function assemble(key: string, head: Head | null, parts: PartRecord[]): Mission {
  const ordered = sortBy(parts, (part) => [part.occurredAt, naturalSortKey(part.key)]);
  const byType = groupBy(ordered, (part) => part.type);
  const lists = Object.fromEntries(PART_TYPES.map((type) => [type, byType.get(type) ?? []]));
  return { key, head, ...lists } as Mission;
}

/** A sort key that puts task 2 before task 10. */
export function naturalSortKey(key: string): string {
  return key.replace(/\d+/g, (digits) => digits.padStart(12, "0"));
}

export function listEvents(mission: Mission): Part<"log">["events"] {
  return mission.log.flatMap((log) => log.events);
}

export function latest(times: (string | null | undefined)[]): string | null {
  return times.reduce<string | null>((last, time) => (time && time > (last ?? "") ? time : last), null);
}

export function lastActivity(mission: Mission): string | null {
  const parts = PART_TYPES.flatMap((type): PartRecord[] => (type === "claim" ? [] : mission[type]));
  return latest([
    mission.head?.occurredAt,
    mission.head?.finishedAt,
    ...parts.map((part) => part.occurredAt),
    ...listEvents(mission).map((event) => event.at),
  ]);
}

/** How many there are of each name, in the order of first sight. */
export function countBy<Item>(items: Item[], nameOf: (item: Item) => string): Record<string, number> {
  return Object.fromEntries([...groupBy(items, nameOf)].map(([name, group]) => [name, group.length]));
}

/** To four places. Null where there is nothing to divide by. */
export function ratio(part: number, whole: number): number | null {
  return whole === 0 ? null : Math.round((part / whole) * 10_000) / 10_000;
}

/** The sentences whose condition holds. */
export function keepTrueSentences(checks: [holds: unknown, sentence: string][]): string[] {
  return checks.filter(([holds]) => holds).map(([, sentence]) => sentence);
}
