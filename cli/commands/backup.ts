import { statSync } from "node:fs";
import { Command } from "commander";
import { badUsage } from "@/cli/failure";
import { checkOutput, save } from "@/cli/files";
import { maintain } from "@/cli/maintain";
import { examples, type JsonOption, jsonOption } from "@/cli/options";
import { printResult } from "@/cli/output";
import { plural } from "@/server/contract/wording";
import { formatStamp } from "@/server/reporting/exports/download";

export const command = new Command("backup")
  .description("Save the whole workbench in one file, while it runs. The file restores into either database")
  .argument("[file]", "- is standard output (default: workbench-TIME.ndjson.gz)")
  .option("-o, --output <file>", "the same as the argument")
  .option("--force", "replace the file if it exists")
  .addOption(jsonOption())
  .addHelpText("after", examples("ewb backup workbench.ndjson.gz"))
  .action(async (given: string | undefined, options: JsonOption & { output?: string; force?: boolean }) => {
    const file = given ?? options.output ?? `workbench-${formatStamp(new Date().toISOString())}.ndjson.gz`;
    if (file === "-" && process.stdout.isTTY)
      throw badUsage("A backup is binary. Name a file, or redirect the output.");
    checkOutput(file);
    // One word turns a restore into a backup, which would replace the only copy.
    if (file !== "-" && !options.force && statSync(file, { throwIfNoEntry: false })?.size)
      throw badUsage(`${file} exists. Name another file, or replace it with --force.`);
    await maintain(async (workbench) => save(await workbench.backup(), file));
    if (file === "-") return;
    const bytes = statSync(file).size;
    printResult(
      options,
      { file, bytes },
      `Saved ${file} (${plural(bytes, "byte")}). It holds the workbench's secrets and payloads, so keep it private.`,
    );
  });
