import { text } from "node:stream/consumers";
import { Command, Option } from "commander";
import * as z from "zod";
import { cohortOptions } from "@/cli/agent/options";
import { handleHook } from "@/cli/hook/handle";
import { CHECK_SECONDS } from "@/cli/hook/hook";
import type { InstallOptions } from "@/cli/hook/install";
import {
  checkedBy,
  examples,
  findProject,
  type JsonOption,
  jsonOption,
  projectOption,
  requireCheckout,
  requireProject,
} from "@/cli/options";
import { printResult } from "@/cli/output";
import type { Adapter } from "@/server/integrations/agents/adapter";
import { ADAPTERS } from "@/server/integrations/agents/adapters";

type Options = InstallOptions & JsonOption & { install?: boolean; uninstall?: boolean; settings?: string };

const Seconds = z
  .string()
  .regex(/^\d+$/, "must be a number of seconds")
  .transform(Number)
  .pipe(z.int().min(1).max(3600));

export const command = new Command("hook")
  .description("Follow an agent from inside its own tool")
  .addHelpText(
    "after",
    examples("ewb hook claude-code --install --check", "ewb hook codex --install --shared --check"),
  );
for (const adapter of ADAPTERS) command.addCommand(toCommand(adapter));

function toCommand(adapter: Adapter): Command {
  const { key, title, agent, honours, settings } = adapter;
  const own = new Command(key)
    .description(`Handle one ${title} hook event from standard input`)
    .option("--check", "check each turn's work, and send the agent back if it broke a test")
    .addOption(
      new Option(
        "--check-timeout <seconds>",
        `how long a stop waits for its check (default: ${CHECK_SECONDS})`,
      )
        .argParser(checkedBy(Seconds))
        .implies({ check: true }),
    )
    .option("--enforce", "also ask admission before each tool call");
  if (honours.includes("allow"))
    own.addOption(
      new Option(
        "--grant",
        "enforce, and skip the agent's own prompt for what its level allows in the work tree",
      ).implies({ enforce: true }),
    );
  own
    .addOption(
      new Option("--install", "add the hook, with these options, to the settings").conflicts("uninstall"),
    )
    .option("--uninstall", "take it out again")
    .option("--shared", `use ${settings.shared} and the ewb on the PATH, so that a team can commit it`)
    .option("--settings <file>", `the settings to edit (default: ${settings.own})`)
    .addOption(projectOption())
    .addOption(jsonOption())
    .addHelpText(
      "after",
      examples(`ewb hook ${key} --install --check`, `ewb hook ${key} --install --enforce`),
    )
    .action(async (options: Options) =>
      options.install || options.uninstall
        ? setUp(adapter, options)
        : handleHook(adapter, await text(process.stdin), options),
    );
  for (const option of cohortOptions(agent)) own.addOption(option);
  return own;
}

async function setUp(adapter: Adapter, options: Options): Promise<void> {
  const { editSettings, install, uninstall } = await import("@/cli/hook/install");
  const { settings: named, check, enforce = false, grant, shared } = options;
  if (options.uninstall) {
    if (named) await editSettings(adapter, named, null);
    const path = named ?? (await uninstall(adapter, await requireCheckout("."), shared));
    return printResult(options, { settings: path, installed: false }, `The hook is not in ${path} any more.`);
  }
  const checkout = named ? null : await requireCheckout(".");
  const found = await findProject(options);
  // A check needs no workbench.
  const project = check && !enforce ? found : requireProject(found);
  if (named) await editSettings(adapter, named, { ...options, project });
  const path = checkout ? await install(adapter, checkout, { ...options, project }) : named;
  const does = [project && "observes", check && "checks", enforce && "enforces", grant && "grants"].filter(
    Boolean,
  ) as string[];
  printResult(
    options,
    { settings: path, installed: true, project: project ?? null, enforce, check, grant, shared },
    `The hook in ${path} ${new Intl.ListFormat("en-GB").format(does)}, from the next conversation on.`,
    ...(project ? [] : ["It records nothing until `ewb init` has named a project."]),
    ...(shared ? ["Commit that file. Everyone who uses it needs ewb on their PATH."] : []),
    ...(adapter.advice ? [adapter.advice] : []),
  );
}
