import { pipeline, type Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { Command } from "commander";
import { openConfiguredDatabase } from "@/cli/database";
import { badUsage, Failure } from "@/cli/failure";
import { openInput, readLines } from "@/cli/files";
import { examples, type JsonOption, jsonOption } from "@/cli/options";
import { printResult } from "@/cli/output";
import { dataDir } from "@/cli/settings";
import { plural } from "@/server/contract/wording";
import { NotEmpty, restore } from "@/server/maintenance/restore";

export const command = new Command("restore")
  .description(
    "Fill an empty database from a backup: the one that DATABASE_URL names, or else the embedded one",
  )
  .argument("<file>", "from `ewb backup`; - is standard input")
  .addOption(jsonOption())
  .addHelpText("after", examples("DATABASE_URL=postgres://ewb@db/ewb ewb restore workbench.ndjson.gz"))
  .action(restoreFile);

async function restoreFile(path: string, options: JsonOption): Promise<void> {
  const input = openInput(path);
  const database = await openConfiguredDatabase({ migrate: false });
  const restored = await restore(database, gunzippedLines(input, path))
    .catch((error) => {
      if (!(error instanceof NotEmpty)) throw error;
      throw new Failure(
        `${error.message} Set EWB_DATA_DIR to a new folder, or DATABASE_URL to a new database.`,
      );
    })
    .finally(database.close);
  const { projects = 0, entries = 0 } = restored.rows;
  const target = database.embedded ? dataDir() : "the database that DATABASE_URL names";
  printResult(
    options,
    restored,
    `Restored ${plural(projects, "project")} and ${plural(entries, "entry", "entries")}, up to ${restored.watermark}, into ${target}.`,
    "`ewb doctor` checks it, and `ewb serve` starts it.",
  );
}

async function* gunzippedLines(input: Readable, path: string): AsyncGenerator<string> {
  try {
    yield* readLines(pipeline(input, createGunzip(), () => {}));
  } catch (error) {
    throw badUsage(
      `${path} is damaged, or is not the gzip file that \`ewb backup\` wrote (${(error as Error).message}). Nothing was restored.`,
    );
  }
}
