import type { Observation } from "@/db/schema/sentinel";
import { cohortName, shortKey } from "@/server/contract/wording";
import { DAY } from "@/server/lib/time";
import type { Detector } from "@/server/rules/sentinel/detector";
import { cohortContext } from "@/server/rules/sentinel/observation";
import type { Subjects } from "@/server/rules/sentinel/subjects";

// By then it is history, which the cohort's counts keep.
const TOLD_FOR = 7 * DAY;

export const failedWork: Detector<Subjects["outcome"]> = {
  name: "failed_work",
  section: "regression",
  dismissible: true,
  detect({ workItem, cohort, last }, now): Observation | null {
    if (!last?.failure || now - last.at > TOLD_FOR) return null;
    return {
      severity: "medium",
      title: `Work by ${cohortName(cohort.dimensions)} failed: ${last.failure.title ?? shortKey(workItem)}`,
      reason: "work_failed",
      detail: last.failure.summary,
      causes: [last.attemptId],
      evidence: [last.entry],
      context: { ...cohortContext(cohort), attemptId: last.attemptId, mission: last.mission },
      covers: null,
    };
  },
};
