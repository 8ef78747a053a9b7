import { join } from "node:path";
import { text } from "node:stream/consumers";
import { Command, Option } from "commander";
import { COHORT_OPTIONS } from "@/cli/agent/cohort";
import { cohortOptions } from "@/cli/agent/options";
import { type HookOptions, handleHook } from "@/cli/hook/handle";
import { editSettings } from "@/cli/hook/install";
import {
  examples,
  findProject,
  type JsonOption,
  jsonOption,
  projectOption,
  requireCheckout,
  requireProject,
} from "@/cli/options";
import { printResult } from "@/cli/output";

type Options = HookOptions & JsonOption & { install?: boolean; uninstall?: boolean; settings?: string };

const EXAMPLES = examples("ewb hook claude-code --install", "ewb hook claude-code --install --enforce");

export const command = new Command("hook")
  .description("Follow an agent from inside its own tool")
  .addHelpText("after", EXAMPLES);

const claudeCode = command
  .command("claude-code")
  .description("Handle one Claude Code hook event from standard input")
  .option("--enforce", "also ask admission before each tool call")
  .addOption(
    new Option("--install", "add the hook, with these options, to the settings").conflicts("uninstall"),
  )
  .option("--uninstall", "take it out again")
  .option("--settings <file>", "the settings to edit (default: .claude/settings.local.json)")
  .addOption(projectOption())
  .addOption(jsonOption())
  .addHelpText("after", EXAMPLES)
  .action(hook);
for (const option of cohortOptions("claude-code")) claudeCode.addOption(option);

async function hook(options: Options): Promise<void> {
  if (!options.install && !options.uninstall) return handleHook(await text(process.stdin), options);
  const path = options.settings ?? join((await requireCheckout(".")).root, ".claude", "settings.local.json");
  if (options.uninstall) {
    await editSettings(path, null);
    return printResult(options, { settings: path, installed: false }, `The hook is not in ${path} any more.`);
  }
  const given = COHORT_OPTIONS.flatMap((name) => (options[name] ? `--${name}=${options[name]}` : []));
  const project = requireProject(await findProject(options));
  await editSettings(path, [`--project=${project}`, ...given, ...(options.enforce ? ["--enforce"] : [])]);
  printResult(
    options,
    { settings: path, installed: true, project, enforce: Boolean(options.enforce) },
    `The hook in ${path} ${options.enforce ? "observes and enforces" : "observes"}, from the next conversation on.`,
  );
}
