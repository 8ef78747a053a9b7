import type { Observation } from "@/db/schema/sentinel";
import { cohortName } from "@/server/contract/wording";
import type { Detector } from "@/server/rules/sentinel/detector";
import { cohortContext } from "@/server/rules/sentinel/observation";
import type { Subjects } from "@/server/rules/sentinel/subjects";

export const blockedWork: Detector<Subjects["outcome"]> = {
  name: "blocked_work",
  section: "blocked",
  dismissible: true,
  detect({ workItem, cohort, last }): Observation | null {
    if (last?.class !== "blocked" || last.backfilled) return null;
    return {
      severity: "medium",
      title: `${cohortName(cohort.dimensions)} is blocked on ${workItem}`,
      reason: "work_blocked",
      detail: null,
      causes: [last.attemptId],
      evidence: [last.entry],
      context: { ...cohortContext(cohort), attemptId: last.attemptId, mission: last.mission },
      covers: null,
    };
  },
};
