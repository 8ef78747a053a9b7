import type { Observation } from "@/db/schema/sentinel";
import type { Detector } from "@/server/rules/sentinel/detector";
import { aboutMission } from "@/server/rules/sentinel/observation";
import type { Subjects } from "@/server/rules/sentinel/subjects";

export const integrityMismatch: Detector<Subjects["mission"]> = {
  name: "integrity_mismatch",
  section: "decision",
  detect(mission): Observation | null {
    const { mismatches } = mission.watch;
    if (mismatches.length === 0) return null;
    return {
      ...aboutMission(mission, mismatches),
      severity: "critical",
      title: `Outputs of ${mission.key} do not match their manifest`,
      reason: "integrity_mismatch",
      covers: { cohorts: mission.cohortIds },
    };
  },
};
