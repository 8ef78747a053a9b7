import { text } from "node:stream/consumers";
import { read } from "read";
import { badUsage, Failure } from "./failure";

/** From the terminal or from standard input, and never from an argument, which other users can see. */
export async function askNewPassword(): Promise<string> {
  if (!process.stdin.isTTY) return (await text(process.stdin)).replace(/\r?\n$/, "");
  const password = await ask("New password:");
  if (password !== (await ask("Once more:")))
    throw badUsage("The two passwords differ. Nothing was changed.");
  return password;
}

function ask(prompt: string): Promise<string> {
  return read({ prompt, silent: true, output: process.stderr })
    .catch(() => Promise.reject(new Failure("Cancelled. Nothing was changed.")))
    .finally(() => process.stderr.write("\n"));
}
