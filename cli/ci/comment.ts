import {
  findToken,
  type GitHubApi,
  gitHubApi,
  gitHubFailure,
  PAGE,
  unless,
  type Where,
} from "@/cli/github/api";
import { warn } from "@/cli/output";
import type { CheckResult } from "@/server/check/result";
import { type GitHubEvent, readEvent } from "./event";
import { notify } from "./log";
import { fitMarkdown } from "./markdown";

type Pull = { number: number; isStale: boolean };

const MARK = "<!-- ewb check -->\n";
// GitHub counts characters, and none is less than a byte.
const COMMENT_BYTES_MAX = 65_536;

/** Keeps one comment on the job's pull request up to date. Whatever prevents that is a notice, and no failure. */
export async function comment(result: CheckResult, link: string | undefined): Promise<void> {
  const obstacle = await tryComment(result, link).catch((error) => {
    const why = gitHubFailure(error);
    if (!why) throw error;
    return why;
  });
  if (obstacle) notify(`No comment was written. ${obstacle}`);
}

async function tryComment(result: CheckResult, link: string | undefined): Promise<string | null> {
  const [owner, repo] = process.env.GITHUB_REPOSITORY?.split("/") ?? [];
  const [event, token] = [readEvent(), findToken()];
  if (!owner || !repo || !(event.pull_request || event.workflow_run))
    return "This is no job of a pull request in GitHub Actions.";
  if (!token) return "Set GITHUB_TOKEN.";
  const api = gitHubApi({
    baseUrl: process.env.GITHUB_API_URL || "https://api.github.com",
    token,
    onWait: (seconds) => warn(`Waiting ${seconds} s for GitHub's rate limit…`),
  });
  const where = { owner, repo };
  const pull = await findPull(api, where, event);
  if (!pull) return "No open pull request has this commit as its head.";
  if (pull.isStale) return "The pull request has a newer head.";

  const body = MARK + (await fitMarkdown(result, COMMENT_BYTES_MAX - MARK.length, link));
  const written = await write(api, { ...where, issue_number: pull.number }, body).catch(unless(403, 404));
  return written
    ? null
    : "GITHUB_TOKEN may not write to the pull request. A fork's never may, and any other needs `pull-requests: write`.";
}

/** A `workflow_run` does not name a fork's pull request. A slow job must not replace the word on a later push. */
async function findPull(api: GitHubApi, where: Where, event: GitHubEvent): Promise<Pull | undefined> {
  const { pull_request: { number, head } = {}, workflow_run: run } = event;
  if (number) {
    const now = await api
      .request("GET /repos/{owner}/{repo}/pulls/{pull_number}", { ...where, pull_number: number })
      .catch(unless(403, 404));
    return { number, isStale: now !== null && now.data.head.sha !== head?.sha };
  }
  const query = { ...where, ...PAGE, head: `${run?.head_repository?.owner?.login}:${run?.head_branch}` };
  const pulls = await api.paginate("GET /repos/{owner}/{repo}/pulls", query);
  const found = pulls.find((pull) => pull.head.sha === run?.head_sha);
  return found && { number: found.number, isStale: false };
}

async function write(api: GitHubApi, on: Where & { issue_number: number }, body: string): Promise<true> {
  const comments = await api.paginate("GET /repos/{owner}/{repo}/issues/{issue_number}/comments", {
    ...on,
    ...PAGE,
  });
  const marked = comments.filter((each) => each.body?.startsWith(MARK.trim()));
  // Anyone can post the mark. An app's token, as that of Actions is, has no user and writes as a bot.
  const self = marked.length > 0 ? await api.request("GET /user").catch(unless(403, 404)) : null;
  const own = marked.find(({ user }) => (self ? user?.login === self.data.login : user?.type === "Bot"));
  if (!own) {
    // A request that failed on its way back would leave two comments if it were sent again.
    await api.request("POST /repos/{owner}/{repo}/issues/{issue_number}/comments", {
      ...on,
      body,
      request: { retries: 0 },
    });
  } else if (own.body !== body) {
    const { owner, repo } = on;
    await api.request("PATCH /repos/{owner}/{repo}/issues/comments/{comment_id}", {
      owner,
      repo,
      comment_id: own.id,
      body,
    });
  }
  return true;
}
