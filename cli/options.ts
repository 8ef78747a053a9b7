import { resolve } from "node:path";
import { InvalidArgumentError, Option } from "commander";
import type * as z from "zod";
import { ProjectKey } from "@/server/contract/fields";
import { parseInput } from "@/server/contract/parse";
import { git } from "@/server/integrations/git/git";
import { type Checkout, findCheckout, openCheckout } from "./agent/checkout";
import { badUsage } from "./failure";

export type JsonOption = { json?: boolean };
export type ProjectOption = { project?: string };

/** A commander parser that checks an option or an argument as the server would. */
export function checkedBy<Schema extends z.ZodType>(schema: Schema): (text: string) => z.output<Schema> {
  return (text) => {
    try {
      return parseInput(schema, text);
    } catch (error) {
      throw new InvalidArgumentError((error as Error).message.replace(/^the value/, "It"));
    }
  };
}

export function jsonOption(): Option {
  return new Option("--json", "print the result as JSON");
}

export function projectOption(description = "the project"): Option {
  return new Option("-p, --project <key>", description).argParser(checkedBy(ProjectKey));
}

/** The project that the command is about, if anything names one. */
export async function findProject({ project }: ProjectOption): Promise<string | undefined> {
  const named = project ?? (process.env.EWB_PROJECT || (await findCheckout("."))?.project);
  return named ? parseInput(ProjectKey, named) : undefined;
}

export function requireProject(project: string | undefined): string {
  if (project === undefined) throw badUsage("Say which project, with --project KEY.");
  return project;
}

/** For `addHelpText("after", …)`. */
export function examples(...lines: string[]): string {
  return `\n${lines.length > 1 ? "Examples" : "Example"}:\n${lines.map((line) => `  ${line}`).join("\n")}`;
}

export async function requireCheckout(folder: string): Promise<Checkout> {
  const checkout = await openCheckout(folder);
  if (checkout) return checkout;
  await git(".", "version");
  throw badUsage(
    `${resolve(folder)} is not in a git repository. Go to one, or make it one with \`git init\`.`,
  );
}
