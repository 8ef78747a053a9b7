import type { Observation } from "@/db/schema/sentinel";
import type { Detector } from "@/server/rules/sentinel/detector";
import { aboutMission, isOverdue } from "@/server/rules/sentinel/observation";
import type { Subjects } from "@/server/rules/sentinel/subjects";
import { REVIEW_PATIENCE } from "./stale-reverification";

export const staleReview: Detector<Subjects["mission"]> = {
  name: "stale_review",
  section: "verification",
  detect(mission, now): Observation | null {
    const stale = mission.watch.awaitedReviews.filter(({ askedAt }) =>
      isOverdue(askedAt, REVIEW_PATIENCE, now),
    );
    if (stale.length === 0) return null;
    return {
      ...aboutMission(mission, stale),
      severity: "medium",
      title: `${mission.key} still waits for a review`,
      reason: "stale_review",
    };
  },
};
