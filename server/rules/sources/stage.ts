import assert from "node:assert/strict";
import type { Source } from "@/db/schema/ledger";
import { aboutKind, type Entry, effectiveTime, ofType, unretracted } from "@/server/rules/entry";
import type { Step } from "@/server/rules/step";

export function sources(step: Step): Promise<void> {
  return step.derive("sources", aboutKind(step.entries, "src"), deriveSource);
}

/** A source that is read again after its removal starts anew. */
function deriveSource(history: Entry[]): Source {
  const [first] = ofType(history, "source");
  assert(first, "a source without a reading");
  const standing = unretracted(history);
  const removal = standing.findLastIndex(({ type }) => type === "source.removed");
  const readings = ofType(standing.slice(removal + 1), "source");
  const latest = readings.at(-1);
  const lastGood = readings.findLast((entry) => entry.body.state !== "unavailable");
  const telling = latest ?? standing[removal] ?? first;
  return {
    id: first.subject,
    project: first.project,
    name: first.body.name,
    state: latest?.body.state ?? "current",
    notes: latest?.body.notes ?? [],
    gap: latest?.body.gap ?? null,
    readAt: effectiveTime(telling),
    lastGoodAt: lastGood ? effectiveTime(lastGood) : null,
    removed: telling.type === "source.removed",
    entry: telling.id,
  };
}
