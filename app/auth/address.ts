/** Set by proxy.ts: the path and query that were asked for, which a page cannot otherwise learn. */
export const PATH_HEADER = "x-ewb-path";

const HOME = "/";
const NOWHERE = "http://workbench.invalid";

/** The address in the browser. Next's own URL of a request names the port that it listens on, at localhost. */
export function readOrigin(headers: Pick<Headers, "get">): URL {
  const first = (name: string): string | undefined => headers.get(name)?.split(",")[0]?.trim();
  const protocol = first("x-forwarded-proto")?.toLowerCase() === "https" ? "https" : "http";
  const origin = `${protocol}://${first("x-forwarded-host") ?? first("host")}`;
  return new URL(URL.canParse(origin) ? origin : "http://localhost");
}

/** Where to go after signing in: a page of this workbench, whatever was asked for. */
export function returnPath(wanted: unknown): string {
  if (typeof wanted !== "string" || !URL.canParse(wanted, NOWHERE)) return HOME;
  const { origin, pathname, search } = new URL(wanted, NOWHERE);
  // A browser reads a path that starts with two slashes as a host.
  const elsewhere = origin !== NOWHERE || /^\/(\/|signin\b)/.test(pathname);
  return elsewhere ? HOME : pathname + search;
}

export function signInPath(wanted: unknown, error?: string): string {
  const next = returnPath(wanted);
  const query = new URLSearchParams({ ...(next !== HOME && { next }), ...(error && { error }) });
  return query.size ? `/signin?${query}` : "/signin";
}
