import { Command } from "commander";
import { actOnEntry } from "@/cli/act";
import { Failure } from "@/cli/failure";
import { examples, type JsonOption, jsonOption } from "@/cli/options";
import { printResult, table } from "@/cli/output";
import { connect } from "@/cli/settings";
import { plural } from "@/server/contract/wording";

type Options = JsonOption & { import?: boolean; reason?: string };

export const command = new Command("retract")
  .description("Show what retracting a mistaken record would change; with --reason, retract it")
  .argument("<entry>", "the record's id in Activity")
  .option("--import", "all that the record's import brought into its project")
  .option("--reason <text>", "why; it cannot be undone")
  .addOption(jsonOption())
  .addHelpText(
    "after",
    examples('ewb retract ent_0123456789abcdef01234567 --import --reason "Wrong project"'),
  )
  .action(retract);

async function retract(subject: string, options: Options): Promise<void> {
  const { reason } = options;
  const client = connect();
  const action = options.import ? "import.retract" : "evidence.retract";
  const preview = await client.previewRetraction(subject, action);
  const { refused, records, types, changes, moreChanges } = preview;
  if (refused) throw new Failure(`${refused.text} ${refused.next}`);
  const retracted = reason !== undefined;
  if (retracted) await actOnEntry(client, { action, subject, reason, ...(options.import && { records }) });
  const kinds = Object.entries(types).map(([type, count]) => plural(count, type));
  printResult(
    options,
    { retracted, ...preview },
    `${retracted ? "Retracted" : "This would retract"} ${kinds.join(", ")}.`,
    ...(changes.length > 0
      ? table(
          changes.map(({ subject, name, before, after }) => ({
            Kind: subject.kind,
            Name: name,
            Before: before,
            After: after,
          })),
        )
      : ["No rate, level, goal state or finding changes."]),
    ...(moreChanges > 0 ? [`And ${moreChanges} more.`] : []),
    ...(retracted ? [] : ["Nothing was changed. Add --reason to do it."]),
  );
}
