import { expect, test } from "vitest";
import { loadProgram } from "./program";

function* everyCommand(command) {
  yield command;
  for (const child of command.commands) yield* everyCommand(child);
}

test("the help of every command has an example", async () => {
  const lacking = [...everyCommand(await loadProgram())].filter((command) => {
    let help = "";
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    return !/Examples?:\n.*ewb /.test(help);
  });
  expect(lacking.map((command) => command.name())).toEqual([]);
});
