import { Command } from "commander";
import { maintain } from "@/cli/maintain";
import { examples, type JsonOption, jsonOption, type ProjectOption, projectOption } from "@/cli/options";
import { print, printJson, warn } from "@/cli/output";
import type { RebuildReply } from "@/server/contract/replies/maintenance";
import { plural } from "@/server/contract/wording";

export const command = new Command("rebuild")
  .description("Fold the state afresh from the ledger. It decides nothing and adds no entry")
  .addOption(projectOption("only this project (default: each in turn)"))
  .addOption(jsonOption())
  .addHelpText("after", examples("ewb rebuild --project shop"))
  .action(rebuild);

async function rebuild({ project: only, json }: ProjectOption & JsonOption): Promise<void> {
  const items: RebuildReply[] = [];
  await maintain(async (workbench) => {
    for (const key of only ? [only] : (await workbench.listProjects()).map((project) => project.key)) {
      const result = await workbench.rebuild(key);
      items.push(result);
      if (result.error)
        warn(`error: ${key} was not rebuilt, and keeps its earlier state, marked as stale. ${result.error}`);
      else if (!json) print(`Rebuilt ${key} from ${plural(result.entries, "entry", "entries")}.`);
    }
  });
  if (json) printJson({ items });
  else if (items.length === 0) print("There is no project to rebuild.");
  if (items.some(({ error }) => error)) process.exitCode = 1;
}
