import type { Observation } from "@/db/schema/sentinel";
import { cohortName, plural } from "@/server/contract/wording";
import { DAY } from "@/server/lib/time";
import type { Detector } from "@/server/rules/sentinel/detector";
import { cohortContext } from "@/server/rules/sentinel/observation";
import type { Subjects } from "@/server/rules/sentinel/subjects";

export const GAP_PATIENCE = DAY;
export const GAP_HORIZON = 14 * DAY;

export const verificationGap: Detector<Subjects["cohort"]> = {
  name: "verification_gap",
  section: "verification",
  detect({ cohort, undecided }): Observation | null {
    if (!undecided) return null;
    const { count, evidence } = undecided;
    return {
      severity: "medium",
      title: `${plural(count, "attempt")} by ${cohortName(cohort.dimensions)} ${count === 1 ? "has" : "have"} no verdict`,
      reason: "verification_gap",
      detail: null,
      causes: ["waiting"],
      evidence,
      context: cohortContext(cohort),
      covers: null,
    };
  },
};
