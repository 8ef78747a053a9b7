import { Command } from "commander";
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
import { Name } from "@/server/contract/fields";

type AddOptions = ProjectOption & JsonOption & { resource: string; branch: string; fetch?: boolean };

const EXAMPLE = "ewb repository add /srv/clones/shop --project shop --resource acme/shop --fetch";

export const command = new Command("repository")
  .description("Manage the repositories whose goals the runner may execute")
  .addHelpText("after", examples(EXAMPLE));

command
  .command("add")
  .description("Register a clone on the worker's machine. `ewb init` does this on the workbench's own")
  .argument("<path>", "its absolute path there")
  .addOption(projectOption())
  .requiredOption("--resource <name>", "its name in the project", checkedBy(Name))
  .option("--branch <name>", "the branch that defines its goals", checkedBy(Name), "main")
  .option("--fetch", "follow that branch on the remote `origin`")
  .addOption(jsonOption())
  .addHelpText("after", examples(EXAMPLE))
  .action(async (path: string, options: AddOptions) => {
    const { resource, branch, fetch } = options;
    const project = requireProject(await findProject(options));
    const added = await connect().addRepository({ project, resource, path, branch, fetch });
    printResult(options, added, `Registered ${resource} as ${added.id}.`);
  });

command.addCommand(
  listCommand("repository", {
    description: "List them, with their goals",
    read: (client) => client.listRepositories(),
    row: ({ id, project, resource, branch, path, goals, problem }) => ({
      id,
      project,
      resource,
      branch,
      path,
      goals: problem ?? goals.join(", "),
    }),
    empty: "No repository is registered.",
  }),
);

command.addCommand(
  removeCommand("repository", {
    description: "Stop running a repository's goals. Its evidence stays",
    sampleId: "rep_5f0c…",
    remove: (client, id) => client.removeRepository(id),
  }),
);
