import { Command } from "commander";
import { description, version } from "@/package.json";
import { plainLines } from "./output";

type Load = () => Promise<{ command: Command }>;

/** In the order of the help. Each module exports its `command`, and is loaded only when it is needed. */
const GROUPS: Record<string, Record<string, Load>> = {
  "Start here:": {
    check: () => import("./commands/check"),
    serve: () => import("./commands/serve"),
    init: () => import("./commands/init"),
    hook: () => import("./commands/hook"),
    run: () => import("./commands/run"),
    status: () => import("./commands/status"),
  },
  "Bring evidence in:": {
    import: () => import("./commands/import"),
    prove: () => import("./commands/prove"),
    sync: () => import("./commands/sync"),
    repository: () => import("./commands/repository"),
    folder: () => import("./commands/folder"),
  },
  "Lead a team:": {
    report: () => import("./commands/report"),
    policy: () => import("./commands/policy"),
    webhook: () => import("./commands/webhook"),
    project: () => import("./commands/project"),
    user: () => import("./commands/user"),
    token: () => import("./commands/token"),
  },
  "Audit and correct:": {
    export: () => import("./commands/export"),
    verify: () => import("./commands/verify"),
    retract: () => import("./commands/retract"),
    redact: () => import("./commands/redact"),
    retention: () => import("./commands/retention"),
  },
  "Keep it running:": {
    doctor: () => import("./commands/doctor"),
    backup: () => import("./commands/backup"),
    restore: () => import("./commands/restore"),
    rebuild: () => import("./commands/rebuild"),
    worker: () => import("./commands/worker"),
  },
};

export async function loadProgram(name = ""): Promise<Command> {
  const program = new Command("ewb")
    .description(description)
    .version(version)
    .enablePositionalOptions()
    .addHelpText("after", "\nExamples:\n  ewb check\n  ewb serve --demo");
  const all = Object.entries(GROUPS).flatMap(([group, loads]) =>
    Object.entries(loads).map(([key, load]) => ({ group, key, load })),
  );
  const named = all.filter(({ key }) => key === name);
  for (const { group, load } of named.length > 0 ? named : all)
    program.addCommand((await load()).command.helpGroup(group));
  return throwOnBadUsage(program.commandsGroup("Learn more:").helpCommand(true));
}

function throwOnBadUsage(command: Command): Command {
  command.commands.forEach(throwOnBadUsage);
  return command
    .exitOverride()
    .showHelpAfterError("Add --help for the options and an example.")
    .configureOutput({ outputError: (text, write) => write(plainLines(text)) });
}
