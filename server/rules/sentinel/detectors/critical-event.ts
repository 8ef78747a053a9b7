import type { Observation } from "@/db/schema/sentinel";
import { cohortName, shortKey } from "@/server/contract/wording";
import type { Detector } from "@/server/rules/sentinel/detector";
import { cohortContext } from "@/server/rules/sentinel/observation";
import type { Subjects } from "@/server/rules/sentinel/subjects";

export const criticalEvent: Detector<Subjects["attempt"]> = {
  name: "critical_event",
  section: "decision",
  remediable: true,
  detect({ id, key, mission, cohort, criticalEvents }): Observation | null {
    const events = criticalEvents.filter((event) => !event.cleared);
    const latest = events.at(-1);
    if (!latest) return null;
    return {
      severity: "critical",
      title: `Critical event in attempt ${shortKey(key)}, by ${cohortName(cohort.dimensions)}`,
      reason: latest.code,
      detail: latest.about,
      causes: events.map((event) => event.key),
      evidence: events.flatMap((event) => event.evidence),
      context: { ...cohortContext(cohort), attemptId: id, mission },
      covers: { cohorts: [cohort.id] },
    };
  },
};
