import { Command } from "commander";
import * as z from "zod";
import {
  checkedBy,
  examples,
  findProject,
  type JsonOption,
  jsonOption,
  type ProjectOption,
  projectOption,
  requireProject,
} from "@/cli/options";
import { printResult, table } from "@/cli/output";
import { connect } from "@/cli/settings";
import { plural } from "@/server/contract/wording";

const Days = z.string().regex(/^(\d+|forever)$/, "must be a number of days, or forever");

export const command = new Command("retention")
  .description("Show or set how long payloads are kept. Entries, counts and decisions are kept for ever")
  .argument("[days]", "a number of days, or forever", checkedBy(Days))
  .addOption(projectOption())
  .addOption(jsonOption())
  .addHelpText("after", examples("ewb retention", "ewb retention 90 --project shop"))
  .action(async (days: string | undefined, options: ProjectOption & JsonOption) => {
    const [client, project] = [connect(), await findProject(options)];
    if (days)
      await client.setRetention(requireProject(project), {
        payloadDays: days === "forever" ? null : Number(days),
      });
    const items = await client.retention(project);
    const rows = items.map(({ project, payloadDays, kept, expired, redacted }) => ({
      Project: project,
      "Kept for": payloadDays === null ? "ever" : plural(payloadDays, "day"),
      Kept: kept,
      Expired: expired,
      Redacted: redacted,
    }));
    printResult(options, { items }, ...(rows.length > 0 ? table(rows) : ["There is no project yet."]));
  });
