import { chooseLook } from "@/components/looks";
import type { ActivityItem } from "@/server/contract/replies/activity";
import { groupBy, sortBy } from "@/server/lib/collections";

/** The entry that tells of an event, with the others that came with it. `result` speaks for them all. */
export type Event = ActivityItem & { others: ActivityItem[] };

/** One event may be several entries: an action and its effect, or an attempt and what arrived with it. */
export function foldEvents(items: ActivityItem[]): Event[] {
  const isAnswer = ({ type, result }: ActivityItem): boolean => type === "action" && result === "confirmed";
  const acted = new Set(items.filter((item) => !isAnswer(item)).map(({ position }) => position));
  const groups = groupBy(
    items.filter((item) => !isAnswer(item) || !acted.has(item.position)),
    ({ id, subject, position }) => (subject?.kind === "attempt" ? `${position} ${subject.id}` : id),
  );
  return [...groups.values()].flatMap((own) => {
    const inOrder = sortBy(own, ({ type, seq }) => [Number(type !== "attempt"), seq]);
    const [first, ...others] = inOrder;
    const results = inOrder.flatMap(({ result }) => result ?? []);
    // Good news that came later must not cover bad.
    const result = results.find((each) => chooseLook(each).tone === "bad") ?? results.at(-1) ?? null;
    return first ? { ...first, result, others } : [];
  });
}
