import { may } from "@/server/access/caller";
import type { ChangeParts } from "@/server/contract/replies/page";
import type { AttemptDetail } from "@/server/contract/replies/verifications";
import { activityList, selectPayload } from "@/server/reporting/activity/list";
import { loadAwaitingReview } from "@/server/reporting/attention/check-rows";
import type { Snapshot } from "@/server/reporting/snapshot";

/** The diff, as far as this reader may see it, and what else waits for a review. */
export async function selectChangeParts(
  snapshot: Snapshot,
  { id, project }: AttemptDetail,
  { entry, history }: NonNullable<AttemptDetail["change"]>,
): Promise<ChangeParts> {
  const state = (await activityList.detail(snapshot, entry))?.payload?.state;
  const withheld =
    state === "expired" || state === "redacted"
      ? state
      : may(snapshot.caller, "act", project)
        ? null
        : "role";
  const queue = (await loadAwaitingReview(snapshot, snapshot.projects, history)).map((attempt) => attempt.id);
  const place = queue.indexOf(id);
  return {
    diff: withheld ? null : state ? await selectPayload(snapshot, entry) : "",
    withheld,
    waiting: [...queue.slice(place + 1), ...queue.slice(0, Math.max(place, 0))],
  };
}
