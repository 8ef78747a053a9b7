import assert from "node:assert/strict";
import { type Source, sources } from "@/db/schema/ledger";
import { refoldRows } from "@/server/ledger/history";
import type { Change, Scope } from "@/server/ledger/state";
import { about, type Entry, ofType, timeOf, unretracted } from "@/server/rules/entry";

export function foldSources(scope: Scope, fresh: Entry[]): Promise<Change<Source>[]> {
  return refoldRows(scope, sources, about(fresh, "src"), sourceOf);
}

function sourceOf(history: Entry[]): Source {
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
    readAt: timeOf(latest ?? first),
    lastGoodAt: lastGood ? timeOf(lastGood) : null,
    entry: (latest ?? first).id,
  };
}
