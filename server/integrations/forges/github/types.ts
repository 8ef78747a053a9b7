import type { components } from "@octokit/openapi-types";
import type { AttemptName } from "@/server/contract/records/attempt";

type Schemas = components["schemas"];
type User = Pick<Schemas["simple-user"], "login">;

// The fields that are read, cut from GitHub's published types.

export type Repository = Pick<Schemas["full-repository"], "id" | "full_name" | "default_branch">;

export type Pull = Pick<
  Schemas["pull-request-simple"],
  | "number"
  | "title"
  | "body"
  | "html_url"
  | "created_at"
  | "updated_at"
  | "closed_at"
  | "merged_at"
  | "merge_commit_sha"
> & {
  user: User | null;
  head: Pick<Schemas["pull-request-simple"]["head"], "ref" | "sha"> & {
    repo: Pick<Schemas["repository"], "id"> | null;
  };
};

export type PullCommit = Pick<Schemas["commit"], "sha"> & {
  commit: Pick<Schemas["commit"]["commit"], "author" | "message">;
};

export type Review = Pick<Schemas["pull-request-review"], "state" | "submitted_at"> & { user: User | null };

export type CheckRun = Pick<
  Schemas["check-run"],
  "id" | "name" | "status" | "conclusion" | "started_at" | "completed_at" | "html_url" | "check_suite"
> & { app: Pick<NonNullable<Schemas["integration"]>, "slug"> | null };

export type WorkflowRun = Pick<
  Schemas["workflow-run"],
  | "id"
  | "path"
  | "event"
  | "status"
  | "conclusion"
  | "head_sha"
  | "run_attempt"
  | "run_started_at"
  | "created_at"
  | "updated_at"
  | "html_url"
> & {
  head_commit: Pick<Schemas["simple-commit"], "timestamp"> | null;
  head_repository: Pick<Schemas["minimal-repository"], "id">;
};

/** A pull request with all that was fetched about it. */
export type PullStory = {
  pull: Pull;
  commits: PullCommit[];
  /** By head commit, those that a force push replaced too. */
  checks: Map<string, CheckRun[]>;
  reviews: Review[];
  /** By commit, the attempt that the workbench already knows to have made it. */
  owners: Map<string, AttemptName>;
};

export type GitHubContext = { project: string; resource: string; repository: Repository };
