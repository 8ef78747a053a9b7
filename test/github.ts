import type { ServerResponse } from "node:http";
import type {
  CheckRun,
  Pull,
  PullCommit,
  Repository,
  Review,
  WorkflowRun,
} from "@/server/integrations/forges/github/types";
import { answer, listen } from "./loopback";

/** What the stand-in for GitHub serves. Every reply is built from these, which are cut from GitHub's types. */
export type Hub = {
  pulls: Pull[];
  commits: Record<number, PullCommit[]>;
  reviews: Record<number, Review[]>;
  checks: Record<string, CheckRun[]>;
  /** By branch, every attempt at every run. */
  runs: Record<string, WorkflowRun[]>;
};

const REPOSITORY: Repository = { id: 77, full_name: "acme/shop", default_branch: "main" };
const PAGE_ROWS = 2;
const START = Date.now() - 5 * 86_400_000;

export const at = (minutes: number) => `${new Date(START + minutes * 60_000).toISOString().slice(0, 19)}Z`;
export const sha = (digit: string) => digit.repeat(40);

export function pull(number: number, head: string, fields: Partial<Pull> = {}): Pull {
  return {
    number,
    title: `Change ${number}`,
    body: null,
    html_url: `https://github.example/acme/shop/pull/${number}`,
    user: { login: "Copilot" },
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
    app: { slug: "github-actions" },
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
    head_commit: { timestamp: at(id) },
    head_repository: REPOSITORY,
    run_attempt: 1,
    created_at: at(id),
    updated_at: at(id + 1),
    html_url: `https://github.example/acme/shop/actions/runs/${id}`,
    ...fields,
  };
}

/** `interfere` may answer a request in GitHub's place, and then returns true. */
export async function serveGitHub(given: Partial<Hub>, interfere?: (response: ServerResponse) => boolean) {
  const hub: Hub = { pulls: [], commits: {}, reviews: {}, checks: {}, runs: {}, ...given };
  const requests: { path: string; authorization?: string }[] = [];
  const server = await listen((request, response) => {
    const url = new URL(request.url!, `http://${request.headers.host}`);
    requests.push({ path: request.url!, authorization: request.headers.authorization });
    if (interfere?.(response)) return;

    const one = (found: unknown) => answer(response, found ? 200 : 404, found ?? { message: "Not Found" });
    const page = (rows: unknown[] = [], key?: string) => {
      const number = Number(url.searchParams.get("page") ?? 1);
      const slice = rows.slice((number - 1) * PAGE_ROWS, number * PAGE_ROWS);
      url.searchParams.set("page", String(number + 1));
      const link = rows.length > number * PAGE_ROWS ? { link: `<${url}>; rel="next"` } : {};
      answer(response, 200, key ? { total_count: rows.length, [key]: slice } : slice, link);
    };
    const [, , owner, name, kind, id, part, , attempt] = url.pathname.split("/");
    if (`${owner}/${name}` !== REPOSITORY.full_name) return one(undefined);
    if (!kind) return one(REPOSITORY);
    if (kind === "commits") return page(hub.checks[id!], "check_runs");
    if (kind === "pulls" && part) return page(hub[part as "commits" | "reviews"][Number(id)]);
    if (kind === "pulls" && id) return one(hub.pulls.find(({ number }) => number === Number(id)));
    if (kind === "pulls") return page(hub.pulls.toSorted((a, b) => b.updated_at.localeCompare(a.updated_at)));
    const all = Object.values(hub.runs).flat();
    if (attempt)
      return one(all.find((each) => each.id === Number(part) && each.run_attempt === Number(attempt)));
    const onBranch = hub.runs[url.searchParams.get("branch")!] ?? [];
    return page([...new Map(onBranch.map((each) => [each.id, each])).values()], "workflow_runs");
  });
  return { ...server, hub, requests };
}
