import { Octokit } from "@octokit/core";
import { paginateRest } from "@octokit/plugin-paginate-rest";
import { retry } from "@octokit/plugin-retry";
import { throttling } from "@octokit/plugin-throttling";

const GitHubApi = Octokit.plugin(paginateRest, retry, throttling);
export type GitHubApi = InstanceType<typeof GitHubApi>;

// Past this, it is better to stop, say so, and come back at the next sync.
const WAIT_SECONDS_MAX = 300;
const WAITS_MAX = 3;
const REQUEST_TIMEOUT_MS = 60_000;

export type ApiOptions = {
  baseUrl: string;
  token: string | undefined;
  onWait: (seconds: number) => void;
  /** The length of a second, for waits between tries. */
  secondMs?: number;
};

export function gitHubApi({ baseUrl, token, onWait, secondMs = 1000 }: ApiOptions): GitHubApi {
  const waitOut = (seconds: number, _request: unknown, _api: unknown, waits: number): boolean => {
    if (seconds > WAIT_SECONDS_MAX || waits >= WAITS_MAX) return false;
    onWait(seconds);
    return true;
  };
  return new GitHubApi({
    baseUrl: baseUrl.replace(/\/+$/, ""),
    auth: token,
    userAgent: "evidence-workbench",
    request: {
      fetch: (url: string, init: RequestInit) =>
        fetch(url, { ...init, signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) }),
    },
    retry: { retryAfterBaseValue: secondMs, doNotRetry: [400, 401, 403, 404, 410, 422, 429, 451] },
    throttle: { retryAfterBaseValue: secondMs, onRateLimit: waitOut, onSecondaryRateLimit: waitOut },
  });
}

/** What went wrong with a request to GitHub, and what to do. Null for any other error. */
export function gitHubFailure(error: unknown): string | null {
  if (!(error instanceof Error) || error.name !== "HttpError") return null;
  const { status, response } = error as Error & {
    status: number;
    response?: { headers: Record<string, string> };
  };
  if (!response) return `GitHub could not be reached (${error.message}). Check the address and the network.`;
  if (response.headers["x-ratelimit-remaining"] === "0" || /rate limit/i.test(error.message)) {
    return "GitHub's rate limit is used up. Set GITHUB_TOKEN, shorten --days, or sync again later.";
  }
  if (status === 401) return "GitHub refused the token. Check GITHUB_TOKEN.";
  if (status === 403 || status === 404) {
    return `GitHub answered ${status}. Check the name, and that GITHUB_TOKEN may read its contents, pull requests, checks and actions.`;
  }
  return `GitHub answered ${status}. Sync again later.`;
}
