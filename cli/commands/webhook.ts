import { Command } from "commander";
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

const EXAMPLE = "ewb webhook add https://alerts.example.com/ewb --project shop";

export const command = new Command("webhook")
  .description("Manage where a project's notifications go")
  .addHelpText("after", examples(EXAMPLE));

command
  .command("add")
  .description("Add an address, and print its signing secret")
  .argument("<url>", "the receiver")
  .addOption(projectOption())
  .addOption(jsonOption())
  .addHelpText("after", examples(EXAMPLE))
  .action(async (url: string, options: ProjectOption & JsonOption) => {
    const added = await connect().addWebhook({ project: requireProject(await findProject(options)), url });
    printResult(options, added, `Added ${added.id}. Its signing secret is shown only now:`, added.secret);
  });

command.addCommand(
  listCommand("webhook", {
    description: "List them, each with its last delivery",
    read: (client) => client.listWebhooks(),
    row: ({ id, project, url, gone, deliveries: [last] }) => ({
      id,
      project,
      url,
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
