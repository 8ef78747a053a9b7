import { basename, resolve } from "node:path";
import { Command, Option } from "commander";
import { checkReading } from "@/cli/import/batches";
import { pathsByFormat } from "@/cli/import/files";
import type { Imported } from "@/cli/import/format";
import { FORMATS } from "@/cli/import/formats";
import { sendReading } from "@/cli/import/send";
import { sourceRecords } from "@/cli/import/source-state";
import {
  checkedBy,
  examples,
  findProject,
  type JsonOption,
  jsonOption,
  type ProjectOption,
  projectOption,
} from "@/cli/options";
import { printJson, printResult, warn } from "@/cli/output";
import { connect } from "@/cli/settings";
import { Name } from "@/server/contract/fields";
import { formatCount, plural } from "@/server/contract/wording";
import { joinReadings, Notes } from "@/server/integrations/formats/reading";
import { distinct } from "@/server/lib/collections";

type Options = ProjectOption &
  JsonOption & { format?: string; dryRun?: boolean; commit?: string; branch?: string; resource?: string };

export const command = new Command("import")
  .description("Bring in evidence from files or folders. Importing again adds only what is new")
  .argument("<path...>", "files or folders; - is standard input")
  .addOption(projectOption("the project, for records that name none"))
  .addOption(new Option("--format <name>", "without it, the content decides").choices(Object.keys(FORMATS)))
  .option("--dry-run", "print the records as NDJSON, and send nothing")
  .option(
    "--commit <hash>",
    "the commit that a report is of (default: from the CI, then git)",
    checkedBy(Name.trim().min(1, "is empty")),
  )
  .option("--branch <name>", "its branch (default: from the CI, then git)", checkedBy(Name))
  .option("--resource <name>", "the repository or service that it is about", checkedBy(Name))
  .option("--replace", "let a folder's missions replace those of the same name from another folder")
  .addOption(jsonOption())
  .addHelpText(
    "after",
    examples(
      "ewb import attempts.ndjson --project shop",
      "ewb import reports/ --project shop --goal unit-tests",
    ),
  )
  .action(importPaths);

for (const [name, format] of Object.entries(FORMATS)) {
  for (const option of format.options ?? []) command.addOption(option.helpGroup(`Options for ${name}:`));
}

async function importPaths(given: string[], options: Options): Promise<void> {
  const formats = Object.entries(FORMATS).filter(([name]) => (options.format ?? name) === name);
  const claimed = await pathsByFormat(given, formats);
  const project = await findProject(options);
  const client = options.dryRun ? undefined : connect();

  const parts: Imported[] = [];
  for (const [name, format] of formats) {
    const paths = claimed.get(name);
    if (!paths) continue;
    const part = await format.read({ paths, project, options, client });
    const marks = await sourceRecords({ ...part, source: part.source ?? name }, project, client);
    parts.push(part, { records: marks, notes: [] });
  }
  const reading = joinReadings(parts);
  checkReading(reading, Date.now() * 1000);
  const { records, notes, warnings = [] } = reading;
  for (const warning of warnings) warn(`warning: ${warning}`);
  for (const note of notes) warn(`partial: ${note}`);

  if (!client) {
    for (const record of records) printJson(record, 0);
    return;
  }
  const yielding = new Set(
    parts.flatMap(({ records, yields }) => (yields ? records.filter((record) => yields(record)) : [])),
  );
  const existing = (await client.listProjects()).map(({ key }) => key);
  const totals = await sendReading(
    client,
    { ...reading, yields: (record) => yielding.has(record) },
    labelImport(given),
  );
  const summaries = await Promise.all(parts.map((part) => part.summary?.() ?? []));
  const partial = notes.length > 0;
  const created = distinct(records.map((record) => record.project.toLowerCase())).filter(
    (key) => !existing.includes(key),
  );
  printResult(
    options,
    { ...totals, created, partial, notes, warnings },
    ...created.map((key) => `Created the project ${key}.`),
    `Added ${plural(totals.accepted, "record")}${totals.duplicates ? `; ${formatCount(totals.duplicates)} already there` : ""}.${partial ? " The import is partial." : ""}`,
    ...summaries.flat(),
  );
}

/** Names only: where the files lie on this machine is nobody else's business. */
function labelImport(paths: string[]): string {
  const names = paths.map((path) => (path === "-" ? "standard input" : basename(resolve(path))));
  return new Notes().name(
    names.length > 3 ? `${names[0]} and ${names.length - 1} more` : names.join(", "),
    "a label",
  );
}
