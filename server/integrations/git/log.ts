import type { Micros } from "@/server/lib/time";
import { SECOND } from "@/server/lib/time";
import { gitList } from "./git";
import type { Authored } from "./markers";

export type LoggedCommit = Authored & { hash: string; time: Micros };

/** One step of a branch: a commit, or a merge with the commits that it brought in, the newest first. */
export type Landed = LoggedCommit & { parent?: string; behind?: LoggedCommit[]; patch?: string };

type Linked = LoggedCommit & { parents: string[] };

// Git's whole answer is held in memory.
const BEHIND_MERGES_MAX = 200_000;

/** The branch's changes, or its latest few, oldest first. */
export async function listChanges(folder: string, tip: string, count = -1): Promise<Landed[]> {
  const line = (await readLog(folder, "--first-parent", `--max-count=${count}`, tip)).reverse();
  const since = line[0]?.parents.slice(0, 1).map((parent) => `^${parent}`) ?? [];
  const hasMerges = line.some(({ parents }) => parents.length > 1);
  const all = hasMerges ? await readLog(folder, `--max-count=${BEHIND_MERGES_MAX}`, tip, ...since) : [];
  const unseen = new Map(all.map((commit) => [commit.hash, commit]));
  return line.map(({ parents: [parent, ...merged], ...commit }) => {
    unseen.delete(commit.hash);
    const behind: Linked[] = [];
    // The list grows as it is walked.
    for (const hash of merged) {
      const found = unseen.get(hash);
      if (!found) continue;
      unseen.delete(hash);
      behind.push(found);
      merged.push(...found.parents);
    }
    return { ...commit, parent, behind };
  });
}

/** The newest first. */
export async function readLog(folder: string, ...range: string[]): Promise<Linked[]> {
  const options = ["--no-show-signature", "--encoding=UTF-8", "-z", "--format=%H %P%n%ct%n%an <%ae>%n%B"];
  return (await gitList(folder, "log", ...options, ...range, "--")).map((entry) => {
    const [hashes = "", seconds, author = "", ...lines] = entry.split(/\r?\n/);
    const [hash = "", ...parents] = hashes.trim().split(" ");
    return { hash, parents, time: Number(seconds) * SECOND, author, message: lines.join("\n") };
  });
}

/** Those behind a merge come after it. */
export function listCommits(change: Landed): LoggedCommit[] {
  return [change, ...(change.behind ?? [])];
}

export function readSubject({ message }: Authored): string {
  return message.split("\n", 1)[0]?.trim() ?? "";
}

/** The pull request that a squash or a merge commit landed. */
export function findPullNumber(commit: Authored): string | undefined {
  const match = /^Merge pull request #(\d{1,9})\b|\(#(\d{1,9})\)$/i.exec(readSubject(commit));
  return match?.[1] ?? match?.[2];
}
