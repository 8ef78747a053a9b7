import type { Observation } from "@/db/schema/sentinel";
import { DAY } from "@/server/lib/time";
import type { Detector } from "@/server/rules/sentinel/detector";
import { aboutMission, isOverdue } from "@/server/rules/sentinel/observation";
import type { Subjects } from "@/server/rules/sentinel/subjects";

export const stuckWork: Detector<Subjects["mission"]> = {
  name: "stuck_work",
  section: "blocked",
  detect(mission, now): Observation | null {
    const stuck = mission.watch.underWay.filter(({ movedAt }) => isOverdue(movedAt, DAY, now));
    if (stuck.length === 0) return null;
    return {
      ...aboutMission(mission, stuck),
      severity: "medium",
      title: `Work in ${mission.key} has stopped moving`,
      reason: "stuck_work",
    };
  },
};
