import type { GoalFile } from "@/server/contract/jobs";
import { NOT_SET_UP } from "@/server/contract/records/proof";
import { type ProofInput, summarizeReports } from "@/server/integrations/formats/junit/proof";
import { Notes } from "@/server/integrations/formats/reading";
import { hasFailed } from "@/server/integrations/formats/tests/report";
import { type Execution, executeGoal, promisesReport, type RunPlace } from "./execute";

/** The fields of a proof that come from running its goal. */
export type GoalRun = Pick<ProofInput, "result" | "detail" | "counts" | "cases" | "durationMs" | "payload">;

const MISSING_PACKAGE =
  /No module named '?[\w.-]+'?|Cannot find (?:module|package) '[^'./][^']*'|no required module provides package \S+|Could not resolve (?:all )?dependencies/;

export async function runGoal(goal: GoalFile, place: RunPlace, hasRunBefore = true): Promise<GoalRun> {
  return toProof(goal, await executeGoal(goal, place), hasRunBefore);
}

/** Until a goal's tests have run once, a run in which they cannot start says nothing about the code. */
export function toProof(goal: GoalFile, execution: Execution, hasRunBefore: boolean): GoalRun {
  const notes = new Notes();
  const verdict = judge(goal, execution, notes);
  const obstacle = hasRunBefore ? null : findObstacle(execution, verdict);
  const detail = obstacle ? `${NOT_SET_UP}: ${obstacle}` : verdict.detail;
  const payload = [execution.output, verdict.payload].filter(Boolean).join("\n\n");
  return {
    ...(obstacle ? { result: "blocked" } : verdict),
    detail: detail && notes.text(detail, "a message"),
    durationMs: execution.durationMs,
    payload: notes.payload(payload, "the output") || undefined,
  };
}

function judge(goal: GoalFile, { stage, fault, code, reports, noReport }: Execution, notes: Notes): GoalRun {
  if (fault)
    return { result: "runner_failure", detail: stage === "setup" ? `In its setup: ${fault}` : fault };
  if (stage === "setup") return { result: "blocked", detail: `Its setup exited with ${code}.` };
  const byCode: GoalRun =
    code === 0 ? { result: "passed" } : { result: "failed", detail: `It exited with ${code}.` };
  // Code that does not compile prints no case, and is a failure all the same.
  if (!promisesReport(goal) || (noReport && goal.output)) return byCode;
  if (noReport) return { result: "inconclusive", detail: noReport };
  const findings = summarizeReports(reports, notes);
  const detail = [findings.detail ?? [], notes.all()].flat().join(" ") || undefined;
  return { ...findings, detail, ...(findings.result === "passed" && byCode) };
}

function findObstacle(
  { stage, code, reports, noReport, output }: Execution,
  { result }: GoalRun,
): string | null {
  if (stage === "setup" || code === 0 || (result !== "failed" && result !== "inconclusive")) return null;
  const cases = reports.flatMap((report) => report.cases).filter(({ status }) => status !== "skipped");
  const failures = cases.filter(hasFailed).map((each) => `${each.message}\n${each.output}`);
  const told = failures.length > 0 ? failures : [output];
  const missing = told.map((text) => MISSING_PACKAGE.exec(text)?.[0]);
  if (missing.every(Boolean)) return `${missing[0]}. Install it, or give the goal a setup that does.`;
  const noneLoaded = noReport !== null || (cases.length > 0 && cases.every(({ unloaded }) => unloaded));
  return noneLoaded ? "none of its tests could start. The output says why." : null;
}
