// What the stand-in for GitHub is given to serve.

import type {
  CheckRun,
  Pull,
  PullCommit,
  Repository,
  Review,
  Status,
  WorkflowRun,
} from "@/server/integrations/forges/github/types";

export const REPOSITORY: Repository = { id: 77, full_name: "acme/shop", default_branch: "main" };
export const ACTIONS_BOT = { login: "github-actions[bot]", type: "Bot" };
const START = Date.now() - 5 * 86_400_000;

export const at = (minutes: number) => `${new Date(START + minutes * 60_000).toISOString().slice(0, 19)}Z`;
export const sha = (digit: string) => digit.repeat(40);

export function pull(number: number, head: string, fields: Partial<Pull> = {}): Pull {
  return {
    number,
    title: `Change ${number}`,
    body: null,
    html_url: `https://github.example/acme/shop/pull/${number}`,
    user: { login: "Copilot", type: "Bot" },
    base: { ref: "main" },
    head: { ref: `change-${number}`, sha: head, repo: REPOSITORY },
    created_at: at(number),
    updated_at: at(100 + number),
    closed_at: null,
    merged_at: null,
    merge_commit_sha: sha("f"),
    ...fields,
  };
}

export function merged(minutes: number, commit: string): Partial<Pull> {
  return { closed_at: at(minutes), merged_at: at(minutes), merge_commit_sha: commit };
}

export function check(
  id: number,
  conclusion: CheckRun["conclusion"],
  fields: Partial<CheckRun> = {},
): CheckRun {
  return {
    id,
    name: "test",
    status: conclusion ? "completed" : "in_progress",
    conclusion,
    started_at: at(id),
    completed_at: conclusion && at(id + 1),
    html_url: `https://github.example/acme/shop/runs/${id}`,
    check_suite: { id: 5 },
    app: { id: 15368, slug: "github-actions" },
    ...fields,
  };
}

export function run(
  id: number,
  head: string,
  conclusion: string,
  fields: Partial<WorkflowRun> = {},
): WorkflowRun {
  return {
    id,
    path: ".github/workflows/ci.yml",
    event: "push",
    status: "completed",
    conclusion,
    head_sha: head,
    head_branch: null,
    check_suite_id: id,
    head_commit: { timestamp: at(id) },
    head_repository: REPOSITORY,
    run_attempt: 1,
    created_at: at(id),
    updated_at: at(id + 1),
    html_url: `https://github.example/acme/shop/actions/runs/${id}`,
    ...fields,
  };
}

export const person = (login: string) => ({ login, type: "User" });

export function commit(hash: string, message = "Change"): PullCommit {
  return { sha: hash, commit: { author: null, message, tree: { sha: `7${hash.slice(1)}`, url: "" } } };
}

export function review(login: string, state: string, minutes: number, head: string | null = null): Review {
  const user = { login, type: login.endsWith("[bot]") ? "Bot" : "User" };
  return { user, state, submitted_at: at(minutes), commit_id: head };
}

export function status(id: number, context: string, state: string): Status {
  return { id, context, state, created_at: at(id), target_url: null };
}
