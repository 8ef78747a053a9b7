import { resolve } from "node:path";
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
import { Cadence, Name } from "@/server/contract/fields";
import { MISSION_FORMATS, type MissionFormat } from "@/server/contract/records/mission/folder";

type AddOptions = ProjectOption &
  JsonOption & { format?: MissionFormat; resource?: string; cadence?: string };

const EXAMPLE = 'ewb folder add /srv/shop --project shop --cadence "0 * * * *"';

export const command = new Command("folder")
  .description("Manage the mission folders that are read again on a schedule")
  .addHelpText("after", examples(EXAMPLE));

command
  .command("add")
  .description("Register a folder on the worker's machine")
  .argument("<path>", "its path there")
  .addOption(projectOption())
  .addOption(new Option("--format <name>", "without it, the content decides").choices(MISSION_FORMATS))
  .option("--resource <name>", "the repository or service that its missions work on", checkedBy(Name))
  .option("--cadence <cron>", "when to read it, in UTC (default: every five minutes)", checkedBy(Cadence))
  .addOption(jsonOption())
  .addHelpText("after", examples(EXAMPLE))
  .action(async (path: string, options: AddOptions) => {
    const { format, resource, cadence } = options;
    const project = requireProject(await findProject(options));
    const added = await connect().addFolder({ project, path: resolve(path), format, resource, cadence });
    printResult(
      options,
      added,
      `Registered ${added.path} as ${added.id}. \`ewb folder list\` shows how its reading went.`,
    );
  });

command.addCommand(
  listCommand("folder", {
    description: "List them, with how the last reading went",
    read: (client) => client.listFolders(),
    row: ({ id, project, path, cadence, readAt, problem }) => ({
      id,
      project,
      path,
      cadence,
      reading: problem ?? readAt ?? "not yet",
    }),
    empty: "No folder is registered.",
  }),
);

command.addCommand(
  removeCommand("folder", {
    description: "Stop reading a folder. Its missions stay",
    sampleId: "fol_5f0c…",
    remove: (client, id) => client.removeFolder(id),
  }),
);
