import { Command } from "commander";
import { description, version } from "@/package.json";
import { plainLines } from "./output";

/** In the order of the help. Each module exports its `command`, and is loaded only when it is needed. */
const COMMANDS: Record<string, () => Promise<{ command: Command }>> = {
  check: () => import("./commands/check"),
  serve: () => import("./commands/serve"),
  init: () => import("./commands/init"),
  import: () => import("./commands/import"),
  status: () => import("./commands/status"),
  report: () => import("./commands/report"),
  prove: () => import("./commands/prove"),
  run: () => import("./commands/run"),
  hook: () => import("./commands/hook"),
  sync: () => import("./commands/sync"),
  export: () => import("./commands/export"),
  verify: () => import("./commands/verify"),
  retract: () => import("./commands/retract"),
  redact: () => import("./commands/redact"),
  repository: () => import("./commands/repository"),
  folder: () => import("./commands/folder"),
  webhook: () => import("./commands/webhook"),
  worker: () => import("./commands/worker"),
  project: () => import("./commands/project"),
  user: () => import("./commands/user"),
  token: () => import("./commands/token"),
  policy: () => import("./commands/policy"),
  retention: () => import("./commands/retention"),
  backup: () => import("./commands/backup"),
  restore: () => import("./commands/restore"),
  rebuild: () => import("./commands/rebuild"),
  doctor: () => import("./commands/doctor"),
};

export async function loadProgram(name = ""): Promise<Command> {
  const program = new Command("ewb")
    .description(description)
    .version(version)
    .enablePositionalOptions()
    .addHelpText("after", "\nExamples:\n  ewb check\n  ewb serve --demo");
  const named = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined;
  for (const load of named ? [named] : Object.values(COMMANDS)) program.addCommand((await load()).command);
  return throwOnBadUsage(program);
}

function throwOnBadUsage(command: Command): Command {
  command.commands.forEach(throwOnBadUsage);
  return command
    .exitOverride()
    .showHelpAfterError("Add --help for the options and an example.")
    .configureOutput({ outputError: (text, write) => write(plainLines(text)) });
}
