import { Octokit } from "@octokit/core";
import { paginateRest } from "@octokit/plugin-paginate-rest";
import { retry } from "@octokit/plugin-retry";
import { throttling } from "@octokit/plugin-throttling";
import { type Fetch, withCache } from "./cache";

const GitHubApi = Octokit.plugin(paginateRest, retry, throttling);
export type GitHubApi = InstanceType<typeof GitHubApi>;

export type Where = { owner: string; repo: string };

export const PAGE = { per_page: 100 };

// Past this, it is better to stop, say so, and come back at the next sync.
const WAIT_SECONDS_MAX = 300;
const WAITS_MAX = 3;
const REQUEST_TIMEOUT_MS = 60_000;

export type ApiOptions = {
  baseUrl: string;
  token: string | undefined;
  onWait: (seconds: number) => void;
  /** Where replies are kept, for conditional requests. */
  cacheFolder?: string;
  /** The length of a second, for waits between tries. */
  secondMs?: number;
};

export function gitHubApi({ baseUrl, token, onWait, cacheFolder, secondMs = 1000 }: ApiOptions): GitHubApi {
  const waitOut = (seconds: number, _request: unknown, _api: unknown, waits: number): boolean => {
    if (seconds > WAIT_SECONDS_MAX || waits >= WAITS_MAX) return false;
    onWait(seconds);
    return true;
  };
  const send: Fetch = (url, init) => fetch(url, { ...init, signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) });
  return new GitHubApi({
    baseUrl: baseUrl.replace(/\/+$/, ""),
    auth: token,
    userAgent: "evidence-workbench",
    request: { fetch: cacheFolder ? withCache(send, cacheFolder) : send },
    retry: { retryAfterBaseValue: secondMs, doNotRetry: [400, 401, 403, 404, 410, 422, 429, 451] },
    throttle: { retryAfterBaseValue: secondMs, onRateLimit: waitOut, onSecondaryRateLimit: waitOut },
  });
}

export function findToken(): string | undefined {
  return process.env.GITHUB_TOKEN?.trim() || process.env.GH_TOKEN?.trim() || undefined;
}

type HttpError = Error & { status: number; response?: { headers: Record<string, string> } };

function isHttpError(error: unknown): error is HttpError {
  return error instanceof Error && error.name === "HttpError";
}

function isRateLimit({ status, response, message }: HttpError): boolean {
  const isUsedUp = response?.headers["x-ratelimit-remaining"] === "0" || /rate limit/i.test(message);
  return status === 429 || (status === 403 && isUsedUp);
}

/** For `catch`: these answers give null. A rate limit is a 403 too, and is never taken for a refusal. */
export function unless(...statuses: number[]): (error: unknown) => null {
  return (error) => {
    if (isHttpError(error) && statuses.includes(error.status) && !isRateLimit(error)) return null;
    throw error;
  };
}

/** What went wrong with a request to GitHub, and what to do. Null for any other error. */
export function gitHubFailure(error: unknown): string | null {
  if (!isHttpError(error)) return null;
  const { status, response } = error;
  if (!response) return `GitHub could not be reached (${error.message}). Check the address and the network.`;
  if (isRateLimit(error))
    return `GitHub's rate limit is used up. ${findToken() ? "Try" : "Set GITHUB_TOKEN, or try"} again later.`;
  if (status === 401) return "GitHub refused the token. Check GITHUB_TOKEN.";
  if (status === 403 || status === 404) {
    return `GitHub answered ${status}. Check the name, and that GITHUB_TOKEN may read its contents, pull requests and actions.`;
  }
  return `GitHub answered ${status}. Try again later.`;
}
