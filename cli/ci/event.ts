import { readFileSync } from "node:fs";

export type Variables = Record<string, string | undefined>;

/** The run whose end started a `workflow_run` job. */
export type TriggeringRun = {
  id?: number;
  run_attempt?: number;
  html_url?: string;
  head_sha?: string;
  head_branch?: string | null;
  head_repository?: { id?: number; owner?: { login?: string } };
  repository?: { id?: number };
  /** Empty for a fork's. It may list those of other repositories. */
  pull_requests?: { number?: number; base?: { repo?: { id?: number } } }[];
};

/** What is read of the event that started a job of GitHub Actions. */
export type GitHubEvent = {
  pull_request?: { number?: number; head?: { sha?: string }; base?: { sha?: string; ref?: string } };
  merge_group?: { head_sha?: string; base_sha?: string };
  workflow_run?: TriggeringRun;
  /** Of a push. */
  ref?: string;
  before?: string;
  repository?: { default_branch?: string };
};

/** Empty anywhere else. */
export function readEvent(env: Variables = process.env): GitHubEvent {
  if (!env.GITHUB_EVENT_PATH) return {};
  try {
    return JSON.parse(readFileSync(env.GITHUB_EVENT_PATH, "utf8").trimStart()) ?? {};
  } catch {
    return {};
  }
}

export function isInActions(): boolean {
  return process.env.GITHUB_ACTIONS === "true";
}
