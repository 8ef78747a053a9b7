import assert from "node:assert/strict";
import type { Source } from "@/db/schema/ledger";
import { aboutKind, type Entry, effectiveTime, ofType, unretracted } from "@/server/rules/entry";
import type { Step } from "@/server/rules/step";

export function sources(step: Step): Promise<void> {
  return step.derive("sources", aboutKind(step.entries, "src"), deriveSource);
}

function deriveSource(history: Entry[]): Source {
  const [first] = ofType(history, "source");
  assert(first, "a source without a reading");
  const readings = ofType(unretracted(history), "source");
  const latest = readings.at(-1);
  const lastGood = readings.findLast((entry) => entry.body.state !== "unavailable");
  return {
    id: first.subject,
    project: first.project,
    name: first.body.name,
    state: latest?.body.state ?? "current",
    notes: latest?.body.notes ?? [],
    readAt: effectiveTime(latest ?? first),
    lastGoodAt: lastGood ? effectiveTime(lastGood) : null,
    entry: (latest ?? first).id,
  };
}
