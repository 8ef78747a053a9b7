import type { Observation } from "@/db/schema/sentinel";
import { receiverName } from "@/server/contract/jobs";
import type { Detector } from "@/server/rules/sentinel/detector";
import type { Subjects } from "@/server/rules/sentinel/subjects";

export const undelivered: Detector<Subjects["delivery"]> = {
  name: "undelivered_notification",
  section: "blocked",
  remediable: true,
  dismissible: true,
  detect({ host, webhook, title, state, detail, retryAt, dropped, entry }): Observation | null {
    if (dropped || state === "delivered" || (state === "failed" && retryAt !== null)) return null;
    return {
      severity: "medium",
      title: `A notification ${state === "uncertain" ? "may not have reached" : "did not reach"} ${receiverName({ host, webhook })}`,
      reason: state === "uncertain" ? "delivery_uncertain" : "delivery_failed",
      detail: `${title}. ${detail}`,
      causes: ["undelivered"],
      evidence: [entry],
      context: {},
      covers: null,
    };
  },
};
