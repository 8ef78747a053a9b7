import type { Observation } from "@/db/schema/sentinel";
import { inFull } from "@/server/contract/reasons";
import type { Detector } from "@/server/rules/sentinel/detector";
import type { Subjects } from "@/server/rules/sentinel/subjects";

export const goalGap: Detector<Subjects["source"]> = {
  name: "goal_gap",
  section: "verification",
  detect({ name, gap, entry }): Observation | null {
    if (!gap) return null;
    return {
      severity: "medium",
      title: `${name} ${gap === "no_goal" ? "has no goal" : "has a goal file that is not committed"}`,
      reason: gap,
      detail: inFull(gap),
      causes: [gap],
      evidence: [entry],
      context: {},
      covers: null,
    };
  },
};
