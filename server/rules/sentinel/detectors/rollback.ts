import type { Observation } from "@/db/schema/sentinel";
import { cohortName, shortKey } from "@/server/contract/wording";
import type { Detector } from "@/server/rules/sentinel/detector";
import { cohortContext } from "@/server/rules/sentinel/observation";
import type { Subjects } from "@/server/rules/sentinel/subjects";

const PASSES_TO_RECOVER = 10;

export const rollback: Detector<Subjects["attempt"]> = {
  name: "rollback",
  section: "decision",
  remediable: true,
  detect({
    id,
    key,
    report,
    mission,
    cohort,
    retracted,
    judgements: { latest, rollbacks },
  }): Observation | null {
    if (retracted || latest?.verdict !== "rolled_back" || rollbacks.length === 0) return null;
    const passesSince = cohort.decided.filter(([at, outcome]) => outcome === "passed" && at > latest.at);
    if (passesSince.length >= PASSES_TO_RECOVER) return null;
    return {
      severity: "high",
      title: `Work by ${cohortName(cohort.dimensions)} was rolled back: ${report.title ?? shortKey(key)}`,
      reason: "rolled_back",
      detail: `Attempt ${key}${latest.by ? `, by ${latest.by}` : ""}`,
      causes: rollbacks,
      evidence: [latest.entry],
      context: { ...cohortContext(cohort), attemptId: id, mission },
      covers: { cohorts: [cohort.id] },
    };
  },
};
