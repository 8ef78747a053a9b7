import assert from "node:assert/strict";
import { type Finding, findings } from "@/db/schema/sentinel";
import { type Change, foldRows, type Scope } from "@/server/ledger/state";
import { groupBy } from "@/server/lib/collections";
import { about, type Entry } from "@/server/rules/entry";
import { evolve } from "./finding";

export function foldFindings(scope: Scope, fresh: Entry[]): Promise<Change<Finding>[]> {
  const entriesOf = groupBy(about(fresh, "fnd"), (entry) => entry.subject);
  return foldRows(scope, findings, entriesOf.keys(), (id, before) => {
    const after = entriesOf.get(id)?.reduce(evolve, before);
    assert(after, "a finding without an entry");
    return after;
  });
}
