// Before and after each tool call. The agent waits for this, so it starts no git unless it must.

import { lstatSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { askAdmission, type Cohort, explainAdmission } from "@/cli/agent/cohort";
import { describeUse, noteCall } from "@/cli/agent/journal";
import { countMoves } from "@/cli/agent/reflog";
import { hashed, orNull } from "@/cli/agent/state";
import type { Client } from "@/client/client";
import type { Decision, ToolUse } from "@/server/integrations/agents/adapter";
import { READ, WORK } from "@/server/integrations/agents/levels";
import { listLocalPaths } from "@/server/integrations/agents/plain-script";
import { levelOf } from "@/server/integrations/agents/tool-levels";
import type { Followed, Hook, Reply } from "./hook";

/** Whoever edits these decides what is allowed, what runs, or what work is judged by. */
const NEVER_GRANTED = /^\.(?:git|claude|codex|gemini|evidence|husky|mcp\.json)$/i;

export function findLevel({ event }: Hook, use: ToolUse): number {
  return levelOf(use, (name) => {
    const { spawnSync } = process.getBuiltinModule("node:child_process");
    return spawnSync("git", ["config", "--get", `alias.${name}`], {
      cwd: event.cwd,
      encoding: "utf8",
    }).stdout?.trim();
  });
}

/** Nothing where the call is allowed and not granted, so that the person's own settings decide. */
export async function admit(
  hook: Hook,
  { client, cohort, level, root }: { client: () => Client; cohort: Cohort; level: number; root?: string },
): Promise<Reply["permission"]> {
  const { adapter, event, options, project } = hook;
  if (!project)
    return {
      decision: "deny",
      reason: "The hook enforces, but knows no project. Run `ewb init`, or give it --project.",
    };
  const admission = await askAdmission(client(), project, cohort, level === WORK ? undefined : level);
  const why = explainAdmission(admission);
  if (admission.decision === "deny") return { decision: "deny", reason: `Denied by policy. ${why}` };
  if (admission.decision === "ask")
    return adapter.honours.includes("ask")
      ? { decision: "ask", reason: why }
      : {
          decision: "deny",
          reason: `A person must approve this, and ${adapter.title} cannot ask one for a hook. ${why}`,
        };
  const mayGrant = options.grant && adapter.honours.includes("allow") && level === WORK && !event.isPlanning;
  return mayGrant && root && event.use && staysInside(event.use, event.cwd ?? root, root)
    ? { decision: "allow", reason: `Autonomy level ${admission.ceiling} allows this inside the work tree.` }
    : undefined;
}

export function journalCall(
  { event, checkout: { root }, files }: Followed,
  use: ToolUse,
  level: number,
  decision?: Decision,
): void {
  const atMs = Date.now();
  const runs = level !== READ && !use.edits;
  noteCall(files.journal, {
    id: use.id ?? hashed(use.tool, use.script ?? use.target ?? "", ...(use.edits ?? [])),
    atMs,
    ...describeUse(use, root),
    root,
    edits: use.edits?.map((path) => followLinks(event.cwd ?? root, path) ?? path),
    runs: runs || undefined,
    decision,
    result: event.moment === "result" ? { atMs, moves: runs ? countMoves(root) : null } : undefined,
  });
}

function staysInside({ edits, script }: ToolUse, cwd: string, root: string): boolean {
  const paths = edits?.length ? edits : script ? listLocalPaths(script) : null;
  const isInside = (path: string): boolean => {
    // The shell would turn these into other paths, and `..` after a link does not lead back.
    if (/^~|(?:^|\/)\.\.(?:\/|$)/.test(path) || (script && /[*?[]/.test(path))) return false;
    const real = followLinks(cwd, path);
    const parts = real === null ? [".."] : relative(root, real).split("/");
    return parts[0] !== ".." && !parts.some((part) => NEVER_GRANTED.test(part));
  };
  // To remove or move the root's own folder would take the repository along.
  const takesAll =
    /(?:^|[\s;&|])(?:rm|mv)\s/.test(script ?? "") &&
    paths?.some((path) => path && followLinks(cwd, path) === root);
  return paths !== null && !takesAll && [".", ...paths].every(isInside);
}

/** The file need not be there yet. Null for a link that leads nowhere. */
function followLinks(cwd: string, given: string): string | null {
  const path = resolve(cwd, given);
  if (orNull(() => lstatSync(path))) return orNull(() => realpathSync(path));
  const folder = followLinks(cwd, dirname(path));
  return folder && join(folder, basename(path));
}
