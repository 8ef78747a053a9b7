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
import { print, printResult, table } from "@/cli/output";
import { connect } from "@/cli/settings";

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

command
  .command("list")
  .description("List them, each with its last delivery")
  .addOption(jsonOption())
  .addHelpText("after", examples("ewb webhook list"))
  .action(async (options: JsonOption) => {
    const items = await connect().listWebhooks();
    const rows = items.map(({ id, project, url, gone, deliveries: [last] }) => ({
      ...{ id, project, url },
      last: gone
        ? "stopped: the receiver answered 410"
        : last
          ? `${last.state}: ${last.detail}`
          : "nothing sent yet",
    }));
    printResult(options, { items }, ...(rows.length > 0 ? table(rows) : ["There is no webhook."]));
  });

command
  .command("remove")
  .description("Stop sending to an address")
  .argument("<id>", "from the list")
  .addHelpText("after", examples("ewb webhook remove whk_5f0c…"))
  .action(async (id: string) => {
    await connect().removeWebhook(id);
    print("Removed.");
  });
