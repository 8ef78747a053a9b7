import type { Observation } from "@/db/schema/sentinel";
import type { Detector } from "@/server/rules/sentinel/detector";
import { aboutMission } from "@/server/rules/sentinel/observation";
import type { Subjects } from "@/server/rules/sentinel/subjects";

export const blockedTask: Detector<Subjects["mission"]> = {
  name: "blocked_task",
  section: "blocked",
  dismissible: true,
  detect(mission): Observation | null {
    const { blockers } = mission.watch;
    if (blockers.length === 0) return null;
    const held = blockers.filter(({ waiting }) => !waiting);
    // Waiting for an earlier task is what a plan looks like, so that alone stays out of Attention.
    if (held.length === 0) {
      const title = `Tasks of ${mission.key} wait for earlier ones`;
      return {
        ...aboutMission(mission, blockers),
        severity: "low",
        title,
        reason: "task_waiting",
        quiet: true,
      };
    }
    const title = `${held.length === 1 ? "A task" : `${held.length} tasks`} of ${mission.key} cannot go on`;
    return { ...aboutMission(mission, held), severity: "medium", title, reason: "task_blocked" };
  },
};
