import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import * as z from "zod";
import { packagePath } from "@/db/package";
import { readJson } from "@/server/integrations/formats/json";

const Group = z.looseObject({ hooks: z.array(z.looseObject({ command: z.string().optional() })).optional() });
const Settings = z.looseObject({ hooks: z.record(z.string(), z.array(Group)).optional() });
type Group = z.output<typeof Group>;

const OBSERVED = ["SessionStart", "UserPromptSubmit", "Stop", "SessionEnd"];
const OURS = /(?:dist\/hook\.cjs'?|\bewb hook) claude-code\b/;
const TIMEOUT_SECONDS = 15;

/** Puts the hook in with these arguments, or with null takes it out. All else in the file stays. */
export async function editSettings(path: string, args: string[] | null): Promise<void> {
  if (!args && !existsSync(path)) return;
  const settings = existsSync(path) ? readJson(Settings, { path, bytes: await readFile(path) }) : {};
  const hooks = new Map(
    Object.entries(settings.hooks ?? {}).map(([event, groups]) => [event, groups.flatMap(withoutOurs)]),
  );

  if (args) {
    const command = [process.execPath, packagePath("dist", "hook.cjs"), "claude-code", ...args]
      .map(quoted)
      .join(" ");
    const add = (event: string, extra = {}): unknown =>
      hooks.set(event, [
        ...(hooks.get(event) ?? []),
        { hooks: [{ type: "command", command, timeout: TIMEOUT_SECONDS, ...extra }] },
      ]);
    for (const event of OBSERVED) add(event);
    // Otherwise Claude Code lets the call through when the hook itself cannot start.
    if (args.includes("--enforce")) add("PreToolUse", { onFailure: "block" });
  }
  const kept = [...hooks].filter(([, groups]) => groups.length > 0);
  const edited = { ...settings, hooks: kept.length > 0 ? Object.fromEntries(kept) : undefined };
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, `${JSON.stringify(edited, null, 2)}\n`);
}

function withoutOurs(group: Group): Group[] {
  const hooks = group.hooks?.filter(({ command = "" }) => !OURS.test(command));
  if (hooks?.length === group.hooks?.length) return [group];
  return hooks?.length ? [{ ...group, hooks }] : [];
}

function quoted(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
