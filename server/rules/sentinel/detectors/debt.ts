import type { Observation } from "@/db/schema/sentinel";
import type { Detector } from "@/server/rules/sentinel/detector";
import { aboutMission } from "@/server/rules/sentinel/observation";
import type { Subjects } from "@/server/rules/sentinel/subjects";

export const debt: Detector<Subjects["mission"]> = {
  name: "debt",
  section: "regression",
  detect(mission): Observation | null {
    const { graveDebt } = mission.watch;
    const severity = graveDebt[0]?.severity;
    if (!severity) return null;
    return {
      ...aboutMission(mission, graveDebt),
      severity,
      title: `${mission.key} has open ${severity} debt`,
      reason: "debt_open",
    };
  },
};
