import assert from "node:assert/strict";
import { type Delivery, deliveries } from "@/db/schema/jobs";
import { refoldRows } from "@/server/ledger/history";
import type { Change, Scope } from "@/server/ledger/state";
import { about, type Entry, ofType } from "@/server/rules/entry";

export function foldDeliveries(scope: Scope, fresh: Entry[]): Promise<Change<Delivery>[]> {
  return refoldRows(scope, deliveries, about(fresh, "msg"), deliveryOf);
}

/** A later refusal does not show that an earlier try, which got no answer, never arrived. */
function deliveryOf(history: Entry[]): Delivery {
  const tries = ofType(history, "notification.tried");
  const last = tries.at(-1);
  assert(last, "a delivery without a try");
  const telling =
    (last.body.state === "failed" && tries.findLast(({ body }) => body.state === "uncertain")) || last;
  const { state, detail } = telling.body;
  return {
    ...last.body,
    id: last.subject,
    project: last.project,
    state,
    detail,
    tries: tries.length,
    entry: telling.id,
  };
}
