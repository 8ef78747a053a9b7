const SHORT_LENGTH = 7;
const HASH = /^[0-9a-f]{7,64}$/;

export function isHash(text: string): boolean {
  return HASH.test(text);
}

/** What a short and a full hash of one commit have in common. */
export function commitKey(commit: string): string {
  return HASH.test(commit) ? commit.slice(0, SHORT_LENGTH) : commit;
}

/** Stands beside the keys of commits, so that one index finds an attempt by either. */
export function patchKey(patch: string): string {
  return `patch:${patch}`;
}

/** Short enough that all of its length could be listed. */
export function isShortHash(commit: string): boolean {
  return HASH.test(commit) && commit.length < 12;
}

export function sameCommit(a: string | null | undefined, b: string | null | undefined): boolean {
  if (!a || !b) return false;
  return a === b || (HASH.test(a) && HASH.test(b) && (a.startsWith(b) || b.startsWith(a)));
}
