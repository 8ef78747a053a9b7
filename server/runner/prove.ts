import { readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { glob } from "tinyglobby";
import type { GoalFile } from "@/server/evidence/jobs";
import { FILE_BYTES_MAX } from "@/server/evidence/limits";
import { Problem } from "@/server/evidence/problem";
import { parseDuration } from "@/server/evidence/time";
import { findingsOf, type ProofInput } from "@/server/sources/junit/proof";
import { parseReport } from "@/server/sources/junit/report";
import { Notes, unreadable } from "@/server/sources/reading";
import { type Ending, runProcess } from "./process";

/** The fields of a proof that come from running its goal. */
export type GoalRun = Pick<ProofInput, "result" | "detail" | "counts" | "cases" | "durationMs" | "payload">;

export type RunPlace = { cwd: string; run: string; signal?: AbortSignal };

/** Runs a goal's setup and then its command, within one time limit. */
export async function runGoal(goal: GoalFile, place: RunPlace): Promise<GoalRun> {
  const started = performance.now();
  const elapsedMs = (): number => Math.round(performance.now() - started);
  const limitMs = (parseDuration(goal.timeout) ?? 0) / 1000;
  const ended = ({ output }: Ending, verdict: GoalRun): GoalRun => ({
    ...verdict,
    durationMs: elapsedMs(),
    payload: [output, verdict.payload].filter(Boolean).join("\n\n") || undefined,
  });

  if (goal.setup) {
    const setup = await runProcess(goal.setup, { ...place, timeoutMs: limitMs });
    if (setup.fault)
      return ended(setup, { result: "runner_failure", detail: `In its setup: ${setup.fault}` });
    if (setup.code !== 0)
      return ended(setup, { result: "blocked", detail: `Its setup exited with ${setup.code}.` });
  }
  const earlier = await reportsIn(place.cwd, goal.junit);
  const timeoutMs = goal.setup ? Math.max(1, limitMs - elapsedMs()) : limitMs;
  const ending = await runProcess(goal.command, { ...place, timeoutMs });
  if (ending.fault) return ended(ending, { result: "runner_failure", detail: ending.fault });

  const byCode: GoalRun =
    ending.code === 0 ? { result: "passed" } : { result: "failed", detail: `It exited with ${ending.code}.` };
  if (!goal.junit) return ended(ending, byCode);
  // A report that an earlier run left behind proves nothing about this one.
  const written = [...(await reportsIn(place.cwd, goal.junit))].filter(
    ([path, at]) => earlier.get(path) !== at,
  );
  const reported = await readReports(
    place.cwd,
    goal.junit,
    written.map(([path]) => path),
  );
  return ended(ending, reported.result === "passed" ? { ...reported, ...byCode } : reported);
}

/** Each with the time that it was last written. */
async function reportsIn(cwd: string, pattern: string | null | undefined): Promise<Map<string, number>> {
  const paths = pattern ? await glob(pattern, { cwd, dot: true, followSymbolicLinks: false }) : [];
  const stamped = paths.sort().map(async (path) => [path, (await stat(join(cwd, path))).ctimeMs] as const);
  return new Map(await Promise.all(stamped));
}

async function readReports(cwd: string, pattern: string, paths: string[]): Promise<GoalRun> {
  if (paths.length === 0)
    return { result: "inconclusive", detail: `It wrote no report that matches ${pattern}.` };
  const notes = new Notes();
  try {
    const reports = [];
    for (const path of paths) {
      const { size } = await stat(join(cwd, path));
      if (size > FILE_BYTES_MAX)
        throw unreadable(path, `the file is over the limit of ${FILE_BYTES_MAX / 2 ** 20} MiB.`);
      reports.push(parseReport({ path, bytes: await readFile(join(cwd, path)) }));
    }
    const findings = findingsOf(reports, notes);
    return { ...findings, detail: [findings.detail ?? [], notes.all()].flat().join(" ") || undefined };
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    return { result: "inconclusive", detail: notes.text(error.message, "a message") };
  }
}
