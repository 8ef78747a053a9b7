import assert from "node:assert/strict";
import type { Delivery } from "@/db/schema/jobs";
import { aboutKind, type Entry, ofType } from "@/server/rules/entry";
import type { Step } from "@/server/rules/step";

export function deliveries(step: Step): Promise<void> {
  return step.derive("deliveries", aboutKind(step.entries, "msg"), deriveDelivery);
}

/** A later refusal does not show that an earlier try, which got no answer, never arrived. */
function deriveDelivery(history: Entry[]): Delivery {
  const tries = ofType(history, "notification.tried");
  const last = tries.at(-1);
  assert(last, "a delivery without a try");
  const telling =
    (last.body.state === "failed" && tries.findLast(({ body }) => body.state === "uncertain")) || last;
  const { state, detail } = telling.body;
  const dropped = ofType(history, "notification.dropped").length > 0;
  return {
    ...last.body,
    id: last.subject,
    project: last.project,
    state,
    detail,
    tries: tries.length,
    retryAt: dropped ? null : last.body.retryAt,
    dropped,
    entry: telling.id,
  };
}
