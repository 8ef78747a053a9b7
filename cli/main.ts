#!/usr/bin/env node
import { CommanderError } from "commander";
import { BAD_INPUT, reportFailure } from "./failure";
import { loadProgram } from "./program";

// A reader such as `head` may leave before the output ends.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

try {
  const program = await loadProgram(process.argv[2]);
  await program.parseAsync();
} catch (error) {
  // Commander has printed its own message.
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : BAD_INPUT;
  else process.exitCode = reportFailure(error);
}
