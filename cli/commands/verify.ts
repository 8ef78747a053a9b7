import type { KeyObject } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { Command, Option } from "commander";
import { badUsage, Failure } from "@/cli/failure";
import { openInput, readLines } from "@/cli/files";
import { examples, type JsonOption, jsonOption } from "@/cli/options";
import { printJson, printResult, warn } from "@/cli/output";
import { Discrepancy } from "@/server/audit/discrepancy";
import { parsePublicKey } from "@/server/audit/key";
import { type Expected, type Verified, verifyAudit } from "@/server/audit/verify";
import { plural } from "@/server/contract/wording";

type Options = JsonOption & { publicKey?: string; key?: string; extends?: string };

export const command = new Command("verify")
  .description(
    "Check an audit export without a server: its chain, its signature, every count and every decision",
  )
  .argument("<file>", "from `ewb export --format audit`; - is standard input")
  .option("--public-key <file or key>", "the key that it must be signed with")
  .addOption(new Option("--key <file or key>").hideHelp())
  .option("--extends <older>", "an earlier export, whose history it must continue unchanged")
  .addOption(jsonOption())
  .addHelpText(
    "after",
    examples("ewb verify march.ndjson --public-key workbench.pem --extends february.ndjson"),
  )
  .action(verifyFile);

async function verifyFile(path: string, options: Options): Promise<void> {
  const given = options.publicKey ?? options.key;
  const key = given === undefined ? undefined : keyFrom(given);
  const check = (file: string, expected: Expected): Promise<Verified> =>
    verifyAudit(readLines(openInput(file)), expected).catch((error) => {
      if (!(error instanceof Discrepancy)) throw error;
      if (options.json) printJson({ verified: false, file, difference: error.message });
      throw new Failure(`${file}: ${error.message}`);
    });
  const older = options.extends === undefined ? undefined : await check(options.extends, { key });
  const result = await check(path, { key, older });
  const { project, sample, watermark, entries, head, cohorts, decisions, publicKey } = result;
  printResult(
    options,
    { verified: true, ...result, keyChecked: Boolean(key), extends: older ?? null },
    `Verified: ${project}${sample ? " (a sample)" : ""}, up to ${watermark}.`,
    `  Chain      ${plural(entries, "entry", "entries")}, ending in ${head}`,
    `  Counts     ${plural(cohorts, "cohort")}, as the entries give`,
    `  Decisions  ${plural(decisions, "autonomy decision")}, as the rules give`,
    `  Signed by  ${key ? "the key given, " : ""}${publicKey}`,
    ...(older
      ? [`  Extends    the ${plural(older.entries, "entry", "entries")} up to ${older.watermark}, unchanged`]
      : []),
  );
  if (!key)
    warn("warning: anyone can sign with a key of their own. Give --public-key to check whose this is.");
}

function keyFrom(given: string): KeyObject {
  const key = parsePublicKey(existsSync(given) ? readFileSync(given, "utf8") : given);
  if (key) return key;
  throw badUsage(
    "--public-key is neither an Ed25519 public key nor a file with one. `ewb export --public-key` prints the workbench's.",
  );
}
