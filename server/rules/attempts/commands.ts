import type { Attempt } from "@/db/schema/verification";
import type { RequestOf } from "@/server/contract/requests/action";
import { type Effect, refuse } from "@/server/rules/effect";

export function requestVerification(attempt: Attempt, request: RequestOf<"verification.request">): Effect {
  if (attempt.retracted) return refuse("retracted");
  if (!attempt.report) return refuse("attempt_unknown");
  return [
    {
      type: "verification.requested",
      subject: attempt.id,
      body: { attempt: attempt.key, reason: request.reason ?? null },
    },
  ];
}

export function reviewCheck(
  { id, key, checked }: Attempt,
  request: RequestOf<"check.accept" | "check.reject">,
): Effect {
  if (checked?.verdict !== "needs_review") return refuse("no_review_needed");
  const review = request.action === "check.accept" ? "accepted" : "rejected";
  if (checked.review?.word === review) return refuse("no_change");
  return [
    {
      type: "check.decided",
      subject: id,
      body: { attempt: key, tree: checked.tree, review, reason: request.reason ?? null },
    },
  ];
}
