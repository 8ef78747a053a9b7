import type { OutsideLink } from "@/server/contract/replies/common";

/** What a search may mean. A number could be a pull request, a commit or a name, so it is tried as each. */
export type Term = {
  text: string;
  commit: string;
  pull: { number: string; repository: string | null } | null;
};

const COMMIT_LINK = /^https?:\/\/\S+\/commits?\/([0-9a-f]{7,64})\b/i;
const PULL_LINK = /^https?:\/\/[^/]+\/(\S+?)(?:\/-)?\/(?:pulls?|merge_requests|pull-?requests?)\/(\d+)\b/i;
const PULL_NAME = /^(?:(\S+\/\S+)#|(?:pr|pull request)? ?#?)(\d+)$/i;

export function parseTerm(typed: string): Term {
  const text = typed.trim();
  const linked = COMMIT_LINK.exec(text)?.[1];
  const [, repository, number] = (!linked && (PULL_LINK.exec(text) ?? PULL_NAME.exec(text))) || [];
  return {
    text,
    commit: (linked ?? text).toLowerCase(),
    pull: number ? { number, repository: repository?.toLowerCase() ?? null } : null,
  };
}

/**
 * Repositories number their pull requests apart. A link that names none is one of its attempt's resource.
 * Where neither is known, or the search names none, the number has to do.
 */
export function namesPull({ pull }: Term, { kind, ref, url }: OutsideLink, resource: string | null): boolean {
  const named = [url, ref].flatMap((text) => parseTerm(text ?? "").pull ?? []);
  if (kind !== "pull_request" || !named.some(({ number }) => number === pull?.number)) return false;
  const repository = named.find((each) => each.repository)?.repository ?? resource?.toLowerCase();
  if (!pull?.repository || !repository) return true;
  // A resource may have a host in front, or no owner.
  return `/${repository}`.endsWith(`/${pull.repository}`) || pull.repository.endsWith(`/${repository}`);
}
