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
