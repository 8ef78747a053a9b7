import { Command, Option } from "commander";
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
import { printResult } from "@/cli/output";
import { connect } from "@/cli/settings";
import { listCommand, removeCommand } from "@/cli/subcommands";
import { Cadence, Zone } from "@/server/contract/fields";
import { type NewWebhook, WEBHOOK_FORMATS, WEEKLY_CADENCE } from "@/server/contract/jobs";
import { findZone } from "@/server/lib/zone";

type AddOptions = ProjectOption &
  JsonOption &
  Pick<NewWebhook, "format"> & { weekly?: string; zone?: string };

const EXAMPLE = "ewb webhook add https://alerts.example.com/ewb --project shop";

export const command = new Command("webhook")
  .description("Manage where a project's notifications go")
  .addHelpText("after", examples(EXAMPLE));

command
  .command("add")
  .description("Add an address, and print its signing secret")
  .argument("<url>", "the receiver")
  .addOption(projectOption())
  .addOption(
    new Option(
      "--format <name>",
      "of its messages (default: slack for an address of Slack's, else standard)",
    ).choices(WEBHOOK_FORMATS),
  )
  .addOption(
    new Option("--weekly [cron]", "also send it the week's overview, on Mondays at 9 or at these times")
      .preset(WEEKLY_CADENCE)
      .argParser(checkedBy(Cadence)),
  )
  .option("--zone <name>", "with --weekly, the time zone (default: this machine's)", checkedBy(Zone))
  .addOption(jsonOption())
  .addHelpText("after", examples(EXAMPLE, `${EXAMPLE} --weekly "0 16 * * 5"`))
  .action(async (url: string, options: AddOptions) => {
    const { format, weekly: cadence, zone = findZone() ?? "UTC" } = options;
    const project = requireProject(await findProject(options));
    const added = await connect().addWebhook({
      project,
      url,
      format,
      weekly: cadence ? { cadence, zone } : undefined,
    });
    printResult(options, added, `Added ${added.id}. Its signing secret is shown only now:`, added.secret);
  });

command.addCommand(
  listCommand("webhook", {
    description: "List them, each with its last delivery",
    read: (client) => client.listWebhooks(),
    row: ({ id, project, url, format, weekly, gone, deliveries: [last] }) => ({
      id,
      project,
      url,
      format,
      weekly: weekly ? `${weekly.cadence}, ${weekly.zone}` : "no",
      last: gone
        ? "stopped: the receiver answered 410"
        : last
          ? `${last.state}: ${last.detail}`
          : "nothing sent yet",
    }),
    empty: "There is no webhook.",
  }),
);

command.addCommand(
  removeCommand("webhook", {
    description: "Stop sending to an address",
    sampleId: "whk_5f0c…",
    remove: (client, id) => client.removeWebhook(id),
  }),
);
