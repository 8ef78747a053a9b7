import { Command, Option } from "commander";
import { badUsage } from "@/cli/failure";
import { checkOutput, save } from "@/cli/files";
import { examples, findProject, type JsonOption, jsonOption, projectOption } from "@/cli/options";
import { print, printJson, warn } from "@/cli/output";
import { connect } from "@/cli/settings";
import { parseInput } from "@/server/contract/parse";
import { EXPORT_FORMATS, ExportQuery } from "@/server/contract/requests/maintenance";
import { FILTER_NAMES, Filters } from "@/server/contract/requests/query";

type Options = JsonOption & {
  project?: string;
  output?: string;
  publicKey?: boolean;
  list?: string;
  format?: string;
};

export const command = new Command("export")
  .description("Export a list as JSON or CSV, or a project's signed ledger for an auditor")
  .argument(
    "[list]",
    "attention, missions, proofs, verifications, cohorts (the default), findings, activity, …",
  )
  .addOption(new Option("--list <name>").hideHelp())
  .addOption(projectOption("only this project (default: all that you can read)"))
  .addOption(
    new Option("--format <name>", "(default: csv for a file named .csv, else json)").choices(EXPORT_FORMATS),
  )
  .option("--at <time>", "a past instant: only what was known then")
  .option("--as-of <time>", "with --at, the clock for the rules of time, such as freshness")
  .option("-o, --output <file>", "write it there, whole or not at all (default: standard output)")
  .option("--sort <order>", "one of the list's orders; a leading - reverses it")
  .option("--limit <rows>", "one page of so many rows, in place of the whole list")
  .option("--cursor <cursor>", "go on from an earlier page, at its snapshot")
  .option("--public-key", "print the key that audit exports are signed with, and export nothing")
  .addOption(jsonOption())
  .addHelpText(
    "after",
    examples(
      "ewb export verifications --project shop --state failed --format csv -o failed.csv",
      "ewb export --project shop --format audit -o shop.ndjson",
    ),
  )
  .action(exportList);

for (const name of FILTER_NAMES)
  command.addOption(new Option(`--${name} <value>`, Filters.shape[name].description).helpGroup("Filters:"));

async function exportList(
  list: string | undefined,
  { output, publicKey, json, ...options }: Options,
): Promise<void> {
  if (publicKey) {
    const key = await connect().publicKey();
    return json ? printJson(key) : print(...key.pem.trim().split("\n"));
  }
  if (json && (options.format ?? "json") !== "json") throw badUsage("Give --json or --format, not both.");
  checkOutput(output);
  const format = options.format ?? (!json && /\.csv$/i.test(output ?? "") ? "csv" : undefined);
  const query = parseInput(ExportQuery, { ...options, format, list: list ?? options.list });
  // A cursor carries its own project.
  const project = query.cursor ? query.project : await findProject(options);
  const response = await connect().export({ ...query, project, all: !query.limit });
  const ignored = response.headers.get("x-ignored-filters");
  if (ignored) warn(`warning: this list has no filter by ${ignored}, so that was not applied.`);
  await save(response, output);
  const cursor = response.headers.get("x-next-cursor");
  if (cursor) warn(`There are more rows. Go on with --cursor ${cursor}`);
}
