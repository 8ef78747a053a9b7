import type { ChangedFiles } from "@/server/contract/changed-files";
import type { GoalFile } from "@/server/contract/jobs";
import { findProtectedChange } from "@/server/contract/protect";
import { explain, type ReasonCode } from "@/server/contract/reasons";
import type { CriterionState } from "@/server/contract/records/attempt";
import type { EvidenceInput } from "@/server/contract/records/record";
import { CHECK_VERIFIER } from "@/server/contract/verdicts";
import { Notes } from "@/server/integrations/formats/reading";
import type { GoalRun } from "./prove";

export type Checked = {
  goal: GoalFile;
  run: GoalRun;
  /** Failing from a commit that is not the attempt's. */
  alreadyFailing: boolean;
};

export type GoalCriterion = { key: string; state: CriterionState; text: string };

export function toCriterion({ goal, run, alreadyFailing }: Checked, change: ChangedFiles): GoalCriterion {
  const said = (state: CriterionState, why: string | null | undefined): GoalCriterion => ({
    key: goal.key,
    state,
    text: [goal.title ?? goal.key, why].filter(Boolean).join(": "),
  });
  const excused = (code: ReasonCode): GoalCriterion => said("inconclusive", explain(code).text);
  if (run.result !== "passed" && run.result !== "failed") return said("inconclusive", run.detail);
  const doubt = findProtectedChange(goal.protect ?? [], [change], run.result);
  if (doubt) return excused(doubt);
  return run.result === "failed" && alreadyFailing
    ? excused("already_failing")
    : said(run.result, run.detail);
}

export function goalsVerification(
  about: { project: string; id: string; attempt: string; agent?: string; round: number; occurredAt: string },
  checked: Checked[],
  change: ChangedFiles,
): EvidenceInput {
  const troubled = checked.filter(({ run }) => run.result !== "passed" && run.payload);
  return {
    type: "verification",
    ...about,
    verifier: { id: CHECK_VERIFIER, kind: "deterministic" },
    criteria: checked.map((each) => toCriterion(each, change)),
    payload:
      new Notes().payload(
        troubled.map(({ goal, run }) => `${goal.key}\n${run.payload}`).join("\n\n"),
        "the output",
      ) || undefined,
  };
}

/** A goal that names a capability judges only attempts at that capability. */
export function goalsFor(capability: string, goals: GoalFile[]): GoalFile[] {
  return goals.filter((goal) => (goal.capability ?? capability) === capability);
}
