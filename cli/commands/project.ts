import { Argument, Command } from "commander";
import { checkedBy, examples, type JsonOption, jsonOption } from "@/cli/options";
import { printResult, table } from "@/cli/output";
import { connect } from "@/cli/settings";
import { CLASSIFICATIONS } from "@/server/contract/access";
import { ProjectKey } from "@/server/contract/fields";

export const command = new Command("project")
  .description("Manage projects")
  .addHelpText("after", examples("ewb project create shop"));

command
  .command("list", { isDefault: true })
  .description("List the projects in which you have a role")
  .addOption(jsonOption())
  .addHelpText("after", examples("ewb project list"))
  .action(async (options: JsonOption) => {
    const items = await connect().listProjects();
    const rows = items.map(({ key, sample, classification, createdAt }) => ({
      Project: sample ? `${key} (sample)` : key,
      Classification: classification,
      Created: createdAt.slice(0, 10),
    }));
    printResult(options, { items }, ...(rows.length > 0 ? table(rows) : ["There is no project yet."]));
  });

command
  .command("create")
  .description("Create a project")
  .argument("<key>", "letters, digits, dots, dashes and underscores", checkedBy(ProjectKey))
  .option("--restricted", "let only operators export it")
  .addOption(jsonOption())
  .addHelpText("after", examples("ewb project create shop"))
  .action(async (key: string, options: JsonOption & { restricted?: boolean }) => {
    const project = await connect().createProject({
      key,
      classification: options.restricted ? "restricted" : "internal",
    });
    printResult(options, project, `Created the project ${key}.`);
  });

command
  .command("classify")
  .description("Change who may export a project: any reader (internal) or only operators (restricted)")
  .argument("<key>", "the project", checkedBy(ProjectKey))
  .addArgument(new Argument("<classification>").choices(CLASSIFICATIONS))
  .addOption(jsonOption())
  .addHelpText("after", examples("ewb project classify shop restricted"))
  .action(async (key: string, classification: string, options: JsonOption) => {
    printResult(
      options,
      await connect().changeProject(key, { classification }),
      `${key} is now ${classification}.`,
    );
  });

command
  .command("remove")
  .description("Remove a sample project from every view. No other can be removed")
  .argument("<key>", "the project", checkedBy(ProjectKey))
  .addOption(jsonOption())
  .addHelpText("after", examples("ewb project remove sample"))
  .action(async (key: string, options: JsonOption) => {
    await connect().removeProject(key);
    printResult(options, { key, removed: true }, `Removed the sample project ${key}.`);
  });
