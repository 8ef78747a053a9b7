import type { Observation } from "@/db/schema/sentinel";
import { shortKey } from "@/server/contract/wording";
import { DAY } from "@/server/lib/time";
import type { Detector } from "@/server/rules/sentinel/detector";
import { cohortContext } from "@/server/rules/sentinel/observation";
import type { Subjects } from "@/server/rules/sentinel/subjects";

export const REVIEW_PATIENCE = 2 * DAY;

export const staleReverification: Detector<Subjects["attempt"]> = {
  name: "stale_review",
  section: "verification",
  detect({ id, key, mission, cohort, retracted, requestedAt, report }, now): Observation | null {
    if (retracted || requestedAt === null || now - requestedAt <= REVIEW_PATIENCE) return null;
    return {
      severity: "medium",
      title: `Attempt ${shortKey(key)} still waits for its new verification`,
      reason: "stale_review",
      detail: null,
      causes: ["waiting"],
      evidence: [report.entry],
      context: { ...cohortContext(cohort), attemptId: id, mission },
      covers: null,
    };
  },
};
