/** What a search may mean. A number could be a pull request, a commit or a name, so it is tried as each. */
export type Term = {
  text: string;
  commit: string;
  pull: { number: string; repository: string | null } | null;
};

const COMMIT_LINK = /^https?:\/\/\S+\/commits?\/([0-9a-f]{7,64})\b/i;
const PULL_LINK = /^https?:\/\/[^/]+\/(\S+?)(?:\/-)?\/(?:pulls?|merge_requests)\/(\d+)\b/i;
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

/** Repositories number their pull requests apart. Where either side names none, the number has to do. */
export function inRepository({ pull }: Term, url: string | null | undefined): boolean {
  const linked = parseTerm(url ?? "").pull?.repository;
  return !pull?.repository || !linked || linked === pull.repository;
}
