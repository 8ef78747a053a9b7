import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import * as z from "zod";
import type { Checkout } from "@/cli/agent/checkout";
import { COHORT_OPTIONS } from "@/cli/agent/cohort";
import { badUsage } from "@/cli/failure";
import { packagePath } from "@/db/package";
import type { Adapter, Fields } from "@/server/integrations/agents/adapter";
import { readJson } from "@/server/integrations/formats/json";
import { gitOrNull } from "@/server/integrations/git/git";
import { CHECK_SECONDS, type HookOptions } from "./hook";
import { hasSharedHook } from "./settings";

export type InstallOptions = HookOptions & { shared?: boolean };

const Group = z.looseObject({ hooks: z.array(z.looseObject({ command: z.string().optional() })).optional() });
const Settings = z.looseObject({ hooks: z.record(z.string(), z.array(Group)).optional() });
type Group = z.output<typeof Group>;

const TIMEOUT_SECONDS = 15;

/** Installs in the repository's own place for it, and gives that file. A person's own hook is kept out of git. */
export async function install(
  adapter: Adapter,
  checkout: Checkout,
  options: InstallOptions,
): Promise<string> {
  const { root } = checkout;
  const { own, shared } = adapter.settings;
  if (!options.shared && hasSharedHook(adapter, root))
    throw badUsage(
      `The team's hook is in ${shared}. Change it with --shared, or take it out with --uninstall --shared.`,
    );
  if (!options.shared && own === shared && (await gitOrNull(root, "ls-files", "--", own)))
    throw badUsage(
      `${own} is in git, and this hook would hold paths of this machine. Add --shared, or name another file with --settings.`,
    );
  const path = join(root, options.shared ? shared : own);
  await editSettings(adapter, path, options);
  if (options.shared && own !== shared) await editSettings(adapter, join(root, own), null);
  await keepOutOfGit(checkout, own, !options.shared || own !== shared);
  return path;
}

export async function uninstall(adapter: Adapter, checkout: Checkout, isShared = false): Promise<string> {
  const { own, shared } = adapter.settings;
  const path = join(checkout.root, isShared ? shared : own);
  await editSettings(adapter, path, null);
  if (own === shared) await keepOutOfGit(checkout, own, false);
  return path;
}

/** Puts the hook in with these options, or with null takes it out. All else in the file stays. */
export async function editSettings(
  adapter: Adapter,
  path: string,
  options: InstallOptions | null,
): Promise<void> {
  if (!options && !existsSync(path)) return;
  const settings = existsSync(path) ? readJson(Settings, { path, bytes: await readFile(path) }) : {};
  const ours = new RegExp(`(?:dist/hook\\.cjs'?|\\bewb hook) ${adapter.key}\\b`);
  const hooks = new Map(
    Object.entries(settings.hooks ?? {}).map(([event, groups]) => [
      event,
      groups.flatMap((group) => without(ours, group)),
    ]),
  );
  for (const [event, handler] of options ? listHandlers(adapter, options) : [])
    hooks.set(event, [...(hooks.get(event) ?? []), { hooks: [{ type: "command", ...handler }] }]);
  const kept = [...hooks].filter(([, groups]) => groups.length > 0);
  const text = JSON.stringify(
    { ...settings, hooks: kept.length > 0 ? Object.fromEntries(kept) : undefined },
    null,
    2,
  );
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, `${text}\n`);
}

function listHandlers(adapter: Adapter, options: InstallOptions): [event: string, handler: Fields][] {
  const { shared, check, checkTimeout, enforce, grant } = options;
  const values = {
    project: options.project,
    ...Object.fromEntries(COHORT_OPTIONS.map((name) => [name, options[name]])),
    "check-timeout": checkTimeout,
  };
  const command = [
    ...(shared ? ["ewb", "hook"] : [process.execPath, packagePath("dist", "hook.cjs")]),
    adapter.key,
    ...Object.entries(values).flatMap(([name, value]) => (value ? `--${name}=${value}` : [])),
    ...Object.entries({ check, enforce, grant }).flatMap(([name, isSet]) => (isSet ? `--${name}` : [])),
  ]
    .map(quoted)
    .join(" ");
  const checkSeconds = check ? (checkTimeout ?? CHECK_SECONDS) : 0;
  return (
    Object.entries(adapter.moments)
      // A hook that only observes keeps no call waiting.
      .filter(([, moment]) => moment !== "call" || enforce)
      .map(([event, moment]) => {
        const seconds = TIMEOUT_SECONDS + (moment.endsWith("stop") ? checkSeconds : 0);
        return [event, adapter.handler(command, seconds, moment, moment === "call")];
      })
  );
}

function without(ours: RegExp, group: Group): Group[] {
  const hooks = group.hooks?.filter(({ command = "" }) => !ours.test(command));
  if (hooks?.length === group.hooks?.length) return [group];
  return hooks?.length ? [{ ...group, hooks }] : [];
}

/** In this clone's own list, so that no file of the team's changes. */
async function keepOutOfGit({ stateFolder }: Checkout, file: string, isKeptOut: boolean): Promise<void> {
  const path = join(dirname(stateFolder), "info", "exclude");
  const listed = existsSync(path) ? (await readFile(path, "utf8")).trimEnd().split(/\r?\n/) : [];
  const lines = [...listed.filter((line) => line !== `/${file}`), ...(isKeptOut ? [`/${file}`] : [])];
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, `${lines.join("\n")}\n`);
}

function quoted(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
