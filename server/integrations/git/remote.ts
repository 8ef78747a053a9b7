import { unescape as decodePercents } from "node:querystring";

// By a word in its host's name, where a forge keeps a commit and a pull request.
export const FORGE_PATHS: [RegExp, commit: string, pull: string][] = [
  [/gitlab/, "-/commit", "-/merge_requests"],
  [/bitbucket\.org/, "commits", "pull-requests"],
  [/codeberg|gitea|forgejo/, "commit", "pulls"],
  [/github|\.ghe\.com/, "commit", "pull"],
];

/** The name is `owner/repo`, so that every clone, and the forge itself, give the same resource. */
export function parseRemote(remote: string | null): { host?: string; name?: string } {
  const [, inUrl, inScp, path] =
    /^(?:(?:https?|ssh|git):\/\/([^/]+)\/|([^/]+):(?!\/\/))\/?(.+?)(?:\.git)?\/?$/.exec(remote ?? "") ?? [];
  const host = (inUrl ?? inScp)?.split("@").at(-1);
  const name = host && path && (nameOnAzure(host, path) ?? nameOnBitbucketServer(host, path) ?? path);
  return { host: remote?.startsWith("ssh:") ? host?.replace(/:\d+$/, "") : host, name };
}

/** `organisation/project/repo`. An address may leave out a project that has its repository's name. */
function nameOnAzure(host: string, path: string): string | undefined {
  const [, isAzure, inHost] =
    /^((?:ssh\.)?dev\.azure\.com|(?:vs-ssh|([\w-]+))\.visualstudio\.com)(?::\d+)?$/i.exec(host) ?? [];
  if (!isAzure) return undefined;
  const parts = decodePercents(path)
    .replace(/^(?:v3|DefaultCollection)\//i, "")
    .split("/")
    .filter((part) => part !== "_git");
  const [organisation = "", project, repository = project] = inHost ? [inHost, ...parts] : parts;
  return [organisation.toLowerCase(), project, repository].join("/");
}

/** `project/repo`. Over https it follows `scm/`, and over ssh, on port 7999, it stands alone. Case plays no part. */
function nameOnBitbucketServer(host: string, path: string): string | undefined {
  if (FORGE_PATHS.some(([forge]) => forge.test(host))) return undefined;
  const name = /:7999$|bitbucket/.test(host) ? /([^/]+\/[^/]+)$/ : /(?:^|\/)scm\/([^/]+\/[^/]+)$/;
  return name.exec(path)?.[1]?.toLowerCase();
}
