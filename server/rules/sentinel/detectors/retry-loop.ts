import type { Observation } from "@/db/schema/sentinel";
import { cohortName } from "@/server/contract/wording";
import { DAY } from "@/server/lib/time";
import type { Detector } from "@/server/rules/sentinel/detector";
import { cohortContext } from "@/server/rules/sentinel/observation";
import type { Subjects } from "@/server/rules/sentinel/subjects";

const TRIES_IN_A_LOOP = 3;
// Work that nobody tries again has ended, though no record says so.
const ABANDONED_AFTER = 3 * DAY;

export const retryLoop: Detector<Subjects["outcome"]> = {
  name: "retry_loop",
  section: "regression",
  detect({ workItem, cohort, tries, last }, now): Observation | null {
    if (!last || tries < TRIES_IN_A_LOOP || last.ended || last.class === "blocked") return null;
    if (now - last.at > ABANDONED_AFTER) return null;
    return {
      severity: "medium",
      title: `${cohortName(cohort.dimensions)} has tried ${workItem} ${tries} times`,
      reason: "retry_loop",
      detail: null,
      causes: ["retrying"],
      evidence: [last.entry],
      context: { ...cohortContext(cohort), attemptId: last.attemptId, mission: last.mission },
      covers: null,
    };
  },
};
