import { Command, Option } from "commander";
import {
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
import { type NewWebhook, WEBHOOK_FORMATS } from "@/server/contract/jobs";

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
  .addOption(jsonOption())
  .addHelpText("after", examples(EXAMPLE))
  .action(async (url: string, options: ProjectOption & JsonOption & Pick<NewWebhook, "format">) => {
    const project = requireProject(await findProject(options));
    const added = await connect().addWebhook({ project, url, format: options.format });
    printResult(options, added, `Added ${added.id}. Its signing secret is shown only now:`, added.secret);
  });

command.addCommand(
  listCommand("webhook", {
    description: "List them, each with its last delivery",
    read: (client) => client.listWebhooks(),
    row: ({ id, project, url, format, gone, deliveries: [last] }) => ({
      id,
      project,
      url,
      format,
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
