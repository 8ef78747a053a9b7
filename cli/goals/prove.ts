import { randomUUID } from "node:crypto";
import { Failure } from "@/cli/failure";
import { sendReading } from "@/cli/import/send";
import { interruptible } from "@/cli/interrupt";
import type { Client } from "@/client";
import type { GoalFile } from "@/server/evidence/jobs";
import { plural } from "@/server/evidence/wording";
import { gitOrNull } from "@/server/runner/git";
import { type GoalPlace, goalRecord } from "@/server/sources/goal-files";
import type { ProofInput } from "@/server/sources/junit/proof";
import { runHere } from "./check";

/** What is being proved. */
export type Subject = Pick<
  ProofInput,
  "branch" | "commit" | "parent" | "commitTime" | "changedFiles" | "pinned"
>;

export type Proved = Pick<ProofInput, "goal" | "result" | "detail" | "counts" | "commit" | "durationMs">;

export async function sendGoals(client: Client, goals: GoalFile[], place: GoalPlace): Promise<void> {
  const records = goals.map((goal) => goalRecord(goal, place, new Date().toISOString()));
  const placeOf = (index: number): string => `The goal file of ${goals[index]?.key}`;
  await sendReading(
    client,
    { records, notes: [], placeOf, yields: (_, code) => code === "id_conflict" },
    "goal files",
  );
}

/** A failure of a critical goal is run once more, to confirm it. */
export function proveGoals(
  client: Client,
  project: string,
  goals: GoalFile[],
  subject: Subject,
  cwd: string,
): Promise<Proved[]> {
  return interruptible(async (signal) => {
    async function prove(goal: GoalFile): Promise<Proved> {
      const requestedAt = new Date().toISOString();
      const run = await runHere(goal, cwd, signal);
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
      const { result, detail, counts, durationMs } = run;
      return { goal: goal.key, result, detail, counts, durationMs, commit: subject.commit };
    }

    const proved = [];
    for (const goal of goals) {
      const first = await prove(goal);
      proved.push(first);
      if (first.result === "failed" && goal.severity === "critical" && subject.commit)
        proved.push(await prove(goal));
    }
    return proved;
  });
}

/** Goal files and an agent's settings are not part of what a goal tests. */
export async function hasUncommittedChanges(root: string): Promise<boolean> {
  const tested = ["--", ".", ":!.evidence", ":!.claude"];
  return (await gitOrNull(root, "status", "--porcelain", "--untracked-files=no", ...tested)) !== null;
}

export function describeProof({ goal, result, detail, counts, durationMs }: Proved): string {
  const tests = counts ? `, ${counts.passed} of ${plural(counts.tests, "test")} passing` : "";
  return `${goal}: ${result.replace("_", " ")} in ${((durationMs ?? 0) / 1000).toFixed(1)} s${tests}. ${detail ?? ""}`.trim();
}
