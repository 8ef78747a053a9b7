import type { ProofResult } from "@/server/contract/records/proof";
import type { EvidenceInput } from "@/server/contract/records/record";
import type { Notes } from "@/server/integrations/formats/reading";
import { groupBy } from "@/server/lib/collections";
import { withId } from "./ids";
import type { GitHubContext, WorkflowRun } from "./types";

const RESULTS = new Map<string | null, ProofResult>([
  ["success", "passed"],
  ["failure", "failed"],
  ["timed_out", "runner_failure"],
  ["startup_failure", "runner_failure"],
  ["action_required", "blocked"],
]);

// Other events name the default branch too: a comment, a label, a pull request from a fork's own `main`.
const EVENTS = new Set(["push", "schedule", "workflow_dispatch"]);

export function provesBranch({ event, status }: WorkflowRun): boolean {
  return status === "completed" && EVENTS.has(event);
}

export function workflowFile({ path }: WorkflowRun): string {
  return path.replace(/@.*/, "").split("/").at(-1) ?? path;
}

/** The pull request that a run of the merge queue tested, on top of those ahead of it. */
export function findQueuedPull({ head_branch }: WorkflowRun): number {
  return Number(/^gh-readonly-queue\/.+\/pr-(\d+)-\w+$/.exec(head_branch ?? "")?.[1]);
}

/** Each workflow is a goal, and each attempt at a run of it is a proof. */
export function readWorkflowRuns(runs: WorkflowRun[], context: GitHubContext, notes: Notes): EvidenceInput[] {
  const { project, resource, repository } = context;
  const branch = repository.default_branch;
  const workflows = groupBy(runs, workflowFile);
  return [...workflows].flatMap(([file, group]) => {
    const key = notes.name(`${repository.full_name}/${file}`, "a goal's key");
    const proofs = group.map((run) => {
      const result = RESULTS.get(run.conclusion) ?? "inconclusive";
      return withId({
        type: "proof" as const,
        project,
        occurredAt: run.updated_at,
        goal: key,
        branch,
        commit: run.head_sha,
        commitTime: run.head_commit?.timestamp,
        requestedAt: run.run_started_at ?? run.created_at,
        result,
        detail: `GitHub concluded: ${run.conclusion}.`,
        links: [{ kind: "workflow_run", ref: `${run.id}/${run.run_attempt ?? 1}`, url: run.html_url }],
      });
    });
    const occurredAt = group[0]?.created_at ?? "";
    const title = notes.text(`The ${file} workflow passes`, "a title");
    const id = notes.name(`${key}@1`, "an id");
    return [{ type: "goal" as const, project, id, occurredAt, key, title, resource, branch }, ...proofs];
  });
}
