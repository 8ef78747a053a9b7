import { hash } from "node:crypto";
import type { ServerResponse } from "node:http";
import { expect, onTestFinished } from "vitest";
import type {
  CheckRun,
  Pull,
  PullCommit,
  Review,
  Status,
  WorkflowRun,
} from "@/server/integrations/forges/github/types";
import { answer, listen } from "@/test/loopback";
import { ACTIONS_BOT, REPOSITORY } from "./samples";
import { operationOf } from "./schema";

type Comment = { id: number; body: string; user: Review["user"] };

/** What the stand-in for GitHub serves. */
export type Hub = {
  pulls: Pull[];
  commits: Record<number, PullCommit[]>;
  reviews: Record<number, Review[]>;
  comments: Comment[];
  /** By commit. */
  checks: Record<string, CheckRun[]>;
  statuses: Record<string, Status[]>;
  /** By check run. */
  annotations: Record<number, string[]>;
  /** By branch, every attempt at every run. */
  runs: Record<string, WorkflowRun[]>;
  /** What the default branch requires, by its protection and by a ruleset. */
  required: string[];
  ruled: { context: string; integration_id?: number }[];
  permissions: Record<string, string>;
  /** The person whose token it is. Null for that of Actions. */
  viewer: Review["user"];
  /** The routes that the token may not use. */
  forbidden: RegExp | null;
  /** How many more requests the rate limit allows. */
  allowance: number;
};

type Asked = { path: Record<string, string>; query: URLSearchParams; body: { body: string } };
type Served = { one?: unknown; rows?: unknown[]; key?: string; status?: number };

const PAGE_ROWS = 2;
const COMMENT_LENGTH_MAX = 65_536;
const IN = "/repos/{owner}/{repo}";

function listRoutes(hub: Hub): Record<string, (asked: Asked) => Served> {
  const runs = () =>
    Object.entries(hub.runs).flatMap(([head_branch, own]) => own.map((run) => ({ ...run, head_branch })));
  const write = (comment: Comment | undefined, body: string) =>
    body.length > COMMENT_LENGTH_MAX ? { status: 422 } : { one: comment && Object.assign(comment, { body }) };
  const onMain = <Row>({ path }: Asked, rows: Row[]) => (path.branch === "main" ? rows : []);
  return {
    "GET /user": () => (hub.viewer ? { one: hub.viewer } : { status: 403 }),
    [`GET ${IN}`]: () => ({ one: REPOSITORY }),
    [`GET ${IN}/pulls`]: ({ query }) => ({
      rows: hub.pulls
        .filter(({ head }) => !query.has("head") || query.get("head")!.split(":")[1] === head.ref)
        .toSorted((a, b) => b.updated_at.localeCompare(a.updated_at)),
    }),
    [`GET ${IN}/pulls/{pull_number}`]: ({ path }) => ({
      one: hub.pulls.find(({ number }) => number === Number(path.pull_number)),
    }),
    [`GET ${IN}/pulls/{pull_number}/commits`]: ({ path }) => ({
      rows: hub.commits[Number(path.pull_number)] ?? [],
    }),
    [`GET ${IN}/pulls/{pull_number}/reviews`]: ({ path }) => ({
      rows: hub.reviews[Number(path.pull_number)] ?? [],
    }),
    [`GET ${IN}/collaborators/{username}/permission`]: ({ path }) => ({
      one: { permission: hub.permissions[path.username!] ?? "read" },
    }),
    [`GET ${IN}/branches/{branch}`]: (asked) => ({
      one: { protection: { required_status_checks: { contexts: onMain(asked, hub.required) } } },
    }),
    [`GET ${IN}/rules/branches/{branch}`]: (asked) => ({
      rows: onMain(asked, hub.ruled).map((check) => ({
        type: "required_status_checks",
        parameters: { required_status_checks: [check], strict_required_status_checks_policy: false },
      })),
    }),
    [`GET ${IN}/commits/{ref}/check-runs`]: ({ path }) => ({
      rows: hub.checks[path.ref!] ?? [],
      key: "check_runs",
    }),
    [`GET ${IN}/commits/{ref}/statuses`]: ({ path }) => ({
      rows: hub.statuses[path.ref!]?.toReversed() ?? [],
    }),
    [`GET ${IN}/check-runs/{check_run_id}/annotations`]: ({ path }) => ({
      rows: (hub.annotations[Number(path.check_run_id)] ?? []).map((message) => ({ message })),
    }),
    [`GET ${IN}/actions/runs`]: ({ query }) => {
      const fits = (name: string, value: string) => (query.get(name) ?? value) === value;
      const found = runs().filter(
        (run) =>
          fits("branch", run.head_branch) && fits("event", run.event) && fits("head_sha", run.head_sha),
      );
      return { rows: [...new Map(found.map((run) => [run.id, run])).values()], key: "workflow_runs" };
    },
    [`GET ${IN}/actions/runs/{run_id}/attempts/{attempt_number}`]: ({ path }) => ({
      one: runs().find(
        ({ id, run_attempt }) => `${id} ${run_attempt}` === `${path.run_id} ${path.attempt_number}`,
      ),
    }),
    [`GET ${IN}/actions/runs/{run_id}/jobs`]: ({ path }) => {
      const run = runs().find(({ id }) => id === Number(path.run_id))!;
      const own = hub.checks[run.head_sha]?.filter(
        ({ check_suite }) => check_suite?.id === run.check_suite_id,
      );
      return { rows: (own ?? []).map(({ app: _app, check_suite: _suite, ...job }) => job), key: "jobs" };
    },
    [`GET ${IN}/issues/{issue_number}/comments`]: () => ({ rows: hub.comments }),
    [`POST ${IN}/issues/{issue_number}/comments`]: ({ body }) => {
      const comment = { id: hub.comments.length + 1, body: "", user: hub.viewer ?? ACTIONS_BOT };
      const served = write(comment, body.body);
      if (served.one) hub.comments.push(comment);
      return { status: 201, ...served };
    },
    [`PATCH ${IN}/issues/comments/{comment_id}`]: ({ path, body }) =>
      write(
        hub.comments.find(({ id }) => id === Number(path.comment_id)),
        body.body,
      ),
  };
}

/**
 * Every request and reply is held to GitHub's schema, and the test fails if one does not fit.
 * `interfere` may answer a request in GitHub's place, and then returns true.
 */
export async function serveGitHub(given: Partial<Hub>, interfere?: (response: ServerResponse) => boolean) {
  const hub: Hub = {
    ...{
      pulls: [],
      commits: {},
      reviews: {},
      comments: [],
      checks: {},
      statuses: {},
      annotations: {},
      runs: {},
    },
    ...{ required: ["test"], ruled: [], permissions: {}, viewer: null, forbidden: null, allowance: Infinity },
    ...given,
  };
  const routes = Object.entries(listRoutes(hub)).map(([route, serve]) => ({
    route,
    serve,
    pattern: new RegExp(`^${route.replace(/\{(\w+)\}/g, "(?<$1>[^/]+)")}$`),
  }));
  const requests: { line: string; authorization?: string; status: number }[] = [];
  const faults: unknown[] = [];
  onTestFinished(() => expect(faults).toEqual([]));

  function reply(line: string, url: URL, body: Asked["body"]): [number, unknown, object?] {
    const found = routes.find(({ pattern }) => pattern.test(line));
    if (!found) throw new Error(`The stand-in has no ${line}`);
    const operation = operationOf(found.route);
    operation.checkRequest(url.searchParams, body);
    const path = found.pattern.exec(line)!.groups ?? {};
    if (path.repo && `${path.owner}/${path.repo}` !== REPOSITORY.full_name)
      return [404, { message: "Not Found" }];
    if (hub.forbidden?.test(line)) return [403, { message: "Resource not accessible by this token" }];
    const { one, rows, key, status = 200 } = found.serve({ path, query: url.searchParams, body });
    if (!one && !rows) return [status >= 400 ? status : 404, { message: "No" }];
    if (!rows) return [status, operation.toReply(status, one)];
    const page = Number(url.searchParams.get("page") ?? 1);
    const slice = rows.slice((page - 1) * PAGE_ROWS, page * PAGE_ROWS);
    url.searchParams.set("page", String(page + 1));
    const link = rows.length > page * PAGE_ROWS ? { link: `<${url}>; rel="next"` } : {};
    return [200, operation.toReply(200, key ? { total_count: rows.length, [key]: slice } : slice), link];
  }

  const server = await listen(({ method, url: target, headers, body: sent }, response) => {
    const url = new URL(target!, `http://${headers.host}`);
    try {
      if (interfere?.(response)) return;
      if (hub.allowance <= 0) {
        const reset = Math.round(Date.now() / 1000) + 3600;
        const limit = { "x-ratelimit-remaining": "0", "x-ratelimit-reset": `${reset}` };
        return answer(response, 403, { message: "API rate limit exceeded" }, limit);
      }
      const [status, body, more] = reply(`${method} ${url.pathname}`, url, sent && JSON.parse(sent));
      const etag = `"${hash("sha1", JSON.stringify([body, more]))}"`;
      if (status === 200 && headers["if-none-match"] === etag) return response.writeHead(304).end();
      hub.allowance--;
      answer(response, status, body, { etag, ...more });
    } catch (fault) {
      faults.push(fault);
      answer(response, 400, { message: String(fault) });
    } finally {
      requests.push({
        line: `${method} ${target}`,
        authorization: headers.authorization,
        status: response.statusCode,
      });
    }
  });
  return { ...server, hub, requests };
}
