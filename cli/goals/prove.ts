import { randomUUID } from "node:crypto";
import { findBranchTip, hasUncommittedChanges } from "@/cli/agent/checkout";
import { Failure } from "@/cli/failure";
import { findRevision } from "@/cli/import/revision";
import { sendReading } from "@/cli/import/send";
import { interruptible } from "@/cli/interrupt";
import { hasEverRun, knownGoal } from "@/cli/known";
import { warn } from "@/cli/output";
import { ApiError, type Client } from "@/client";
import { fitChangedFiles } from "@/server/contract/changed-files";
import type { GoalFile } from "@/server/contract/jobs";
import { plural } from "@/server/contract/wording";
import { type GoalPlace, goalRecord } from "@/server/integrations/formats/goal-files";
import type { ProofInput } from "@/server/integrations/formats/junit/proof";
import type { GoalRun } from "@/server/runner/prove";
import { type Execute, runAndShow } from "./check";

const CASES_NAMED = 3;

/** What is being proved. */
export type Subject = Pick<
  ProofInput,
  "branch" | "commit" | "parent" | "commitTime" | "changedFiles" | "filesLeftOut" | "pinned"
>;

export type Proved = Pick<
  ProofInput,
  "goal" | "result" | "detail" | "counts" | "cases" | "commit" | "durationMs"
>;

export async function sendGoals(client: Client, goals: GoalFile[], place: GoalPlace): Promise<void> {
  const records = goals.map((goal) => goalRecord(goal, place, new Date().toISOString()));
  const placeOf = (index: number): string => `The goal file of ${goals[index]?.key}`;
  await sendReading(
    client,
    { records, notes: [], placeOf, yields: (_, code) => code === "id_conflict" },
    "goal files",
  );
}

/** A failure of a critical goal is run once more, to confirm it. `made` holds first runs that have been made already. */
export function proveGoals(
  client: Client,
  project: string,
  goals: GoalFile[],
  subject: Subject,
  execute: Execute,
  made?: Map<GoalFile, GoalRun>,
): Promise<Proved[]> {
  return interruptible(async (signal) => {
    async function prove(goal: GoalFile, given?: GoalRun): Promise<Proved> {
      const requestedAt = new Date().toISOString();
      const run =
        given ?? (await runAndShow(goal, execute, signal, await hasEverRun(client, project, goal.key)));
      if (signal.aborted) throw new Failure(`Interrupted. Nothing is recorded of this run of ${goal.key}.`);
      const about = {
        project,
        id: `prove-${randomUUID()}`,
        goal: goal.key,
        goalVersion: goal.version,
        requestedAt,
      };
      await client.sendEvidence([
        { type: "proof", ...about, occurredAt: new Date().toISOString(), ...subject, ...run },
      ]);
      const { result, detail, counts, cases, durationMs } = run;
      return { goal: goal.key, result, detail, counts, cases, durationMs, commit: subject.commit };
    }

    const proved = [];
    for (const goal of goals) {
      const first = await prove(goal, made?.get(goal));
      proved.push(first);
      if (first.result === "failed" && goal.severity === "critical" && subject.commit) {
        warn(`${goal.key} is critical, so it runs once more to confirm the failure.`);
        proved.push(await prove(goal));
      }
    }
    return proved;
  });
}

/** Uncommitted changes prove no commit. Those runs, and runs of a detached head off the tip, are history. */
export async function subjectIn(root: string, goalBranch: string): Promise<Subject> {
  const here = { cwd: root, env: process.env };
  if (await hasUncommittedChanges(root))
    return { branch: (await findRevision({ commit: "HEAD" }, here)).branch, pinned: true };
  const { branch, commit, parent, commitTime, changedFiles } = await findRevision({}, here);
  const pinned = !branch && commit !== (await findBranchTip(root, goalBranch));
  return {
    branch,
    commit,
    parent,
    commitTime,
    ...fitChangedFiles(changedFiles),
    pinned,
  };
}

/** Whether the workbench has this very goal, on this branch. A file can be edited without raising its version. */
export async function isAsRegistered(
  client: Client,
  project: string,
  goal: GoalFile,
  branch: Subject["branch"],
): Promise<boolean> {
  const known = await knownGoal(client, project, goal.key);
  if (!known?.resource || !branch || known.branch !== branch || known.version !== goal.version) return false;
  const record = goalRecord(goal, { project, resource: known.resource, branch }, new Date().toISOString());
  return client.sendEvidence([record], { dryRun: true }).then(
    () => true,
    (error) => error instanceof ApiError && error.code === "id_conflict",
  );
}

export function describeProof({ goal, result, detail, counts, cases, durationMs }: Proved): string {
  const failing = (cases ?? []).filter(({ status }) => status !== "flaky").map(({ name }) => name);
  const more = failing.length > CASES_NAMED ? ", and more" : "";
  const named = failing.length > 0 ? `Failing: ${failing.slice(0, CASES_NAMED).join(", ")}${more}. ` : "";
  const tests = counts ? `, ${counts.passed} of ${plural(counts.tests, "test")} passing` : "";
  return `${goal}: ${result.replace("_", " ")} in ${((durationMs ?? 0) / 1000).toFixed(1)} s${tests}. ${named}${detail ?? ""}`.trim();
}
