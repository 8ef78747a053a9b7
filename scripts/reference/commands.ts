import { type Command, Help } from "commander";
import { loadProgram } from "@/cli/program";
import { code, page, table } from "./markdown";

const HELP = new Help();

export async function commandsPage(): Promise<string> {
  const { commands } = await loadProgram();
  const index = commands.map((each) => [`[${code(each.name())}](#ewb-${each.name()})`, each.description()]);
  return page(
    "Commands",
    "[The command line and the API](../cli-and-api.md) has what all commands share.",
    table(["Command", "Does"], index),
    ...commands.flatMap((command) => sectionsOf(command, ["ewb"])),
  );
}

function sectionsOf(command: Command, above: string[]): string[] {
  const words = [...above, command.name()];
  const options = HELP.visibleOptions(command).filter(({ long }) => long !== "--help");
  const rows = [
    ...HELP.visibleArguments(command).map((each) => [code(each.name()), HELP.argumentDescription(each)]),
    ...options.map((each) => [code(each.flags), HELP.optionDescription(each)]),
  ];
  return [
    `${"#".repeat(words.length)} ${words.join(" ")}`,
    `${command.description()}.`,
    command.commands.length > 0 ? "" : code(HELP.commandUsage(command)),
    table(["Takes", "Meaning"], rows),
    ...command.commands.flatMap((each) => sectionsOf(each, words)),
  ];
}
