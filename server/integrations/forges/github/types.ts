import type { components } from "@octokit/openapi-types";

type Schemas = components["schemas"];
type User = Pick<Schemas["simple-user"], "login" | "type">;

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
  base: Pick<Schemas["pull-request-simple"]["base"], "ref">;
  head: Pick<Schemas["pull-request-simple"]["head"], "ref" | "sha"> & {
    repo: Pick<Schemas["repository"], "id"> | null;
  };
};

export type PullCommit = Pick<Schemas["commit"], "sha"> & {
  commit: Pick<Schemas["commit"]["commit"], "author" | "message" | "tree">;
};

export type Review = Pick<Schemas["pull-request-review"], "state" | "submitted_at" | "commit_id"> & {
  user: User | null;
};

export type CheckRun = Pick<
  Schemas["check-run"],
  "id" | "name" | "status" | "conclusion" | "started_at" | "completed_at" | "html_url" | "check_suite"
> & { app: Partial<Pick<NonNullable<Schemas["integration"]>, "id" | "slug">> | null };

export type Status = Pick<Schemas["status"], "id" | "context" | "state" | "created_at" | "target_url">;

export type WorkflowRun = Pick<
  Schemas["workflow-run"],
  | "id"
  | "path"
  | "event"
  | "status"
  | "conclusion"
  | "head_sha"
  | "head_branch"
  | "check_suite_id"
  | "run_attempt"
  | "run_started_at"
  | "created_at"
  | "updated_at"
  | "html_url"
> & {
  head_commit: Pick<Schemas["simple-commit"], "timestamp"> | null;
  head_repository: Pick<Schemas["minimal-repository"], "id">;
};

export type GitHubContext = { project: string; resource: string; repository: Repository };
