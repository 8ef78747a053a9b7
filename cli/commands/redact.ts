import { Command } from "commander";
import { actOnEntry } from "@/cli/act";
import { examples, type JsonOption, jsonOption } from "@/cli/options";
import { printResult } from "@/cli/output";
import { connect } from "@/cli/settings";

export const command = new Command("redact")
  .description("Delete an entry's payload for good. The entry, its digest and its effect stay")
  .argument("<entry>", "the entry's id in Activity")
  .requiredOption("--reason <text>", "why")
  .addOption(jsonOption())
  .addHelpText(
    "after",
    examples('ewb redact ent_0123456789abcdef01234567 --reason "A customer\'s address in the log"'),
  )
  .action(async (subject: string, options: JsonOption & { reason: string }) => {
    const reply = await actOnEntry(connect(), { action: "payload.redact", subject, reason: options.reason });
    printResult(options, reply, "The payload is redacted. Earlier backups still hold it.");
  });
