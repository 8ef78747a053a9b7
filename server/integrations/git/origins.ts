import type { Link } from "@/server/contract/fields";
import { shortCommit } from "@/server/contract/wording";
import { gitOrNull } from "./git";
import type { LoggedCommit } from "./log";
import { findPullNumber } from "./log";
import { listPeople } from "./markers";
import { FORGE_PATHS, parseRemote } from "./remote";

/** Who drove the agent, and where the forge shows the change. */
export type Origins = { author: string | null; links: Link[] };

/** `commits` are the change's, the newest first. Uncommitted work has none, and is the work of whoever has this clone. */
export async function findOrigins(
  root: string,
  commits: LoggedCommit[],
  isCommitted = true,
): Promise<Origins> {
  const [head] = commits;
  const author =
    // Whoever merged a branch need not have driven the agent on it.
    commits.toReversed().flatMap(listPeople)[0] ??
    (isCommitted ? null : await gitOrNull(root, "config", "user.name"));
  if (!head || !isCommitted) return { author, links: [] };
  const { host = "", name } = parseRemote(await gitOrNull(root, "config", "remote.origin.url"));
  const [, commitPath, pullPath] = FORGE_PATHS.find(([forge]) => forge.test(host)) ?? [];
  const address = (path: string | undefined, id: string): string | undefined =>
    path && `https://${host}/${name}/${path}/${id}`;
  const pull = findPullNumber(head);
  return {
    author,
    links: [
      ...(commitPath
        ? [{ kind: "commit", ref: shortCommit(head.hash), url: address(commitPath, head.hash) }]
        : []),
      ...(pull ? [{ kind: "pull_request", ref: `#${pull}`, url: address(pullPath, pull) }] : []),
    ],
  };
}
