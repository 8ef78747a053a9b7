import { Command, Option } from "commander";
import { badUsage } from "@/cli/failure";
import { checkedBy, examples, findProject, type JsonOption, jsonOption, requireProject } from "@/cli/options";
import { printResult, table, warn } from "@/cli/output";
import { connect } from "@/cli/settings";
import { ROLES, type Role } from "@/server/contract/access";
import { Name, ProjectKey } from "@/server/contract/fields";

type CreateOptions = JsonOption & { role: Role; project?: string[]; agent?: string };

const EXAMPLE = "ewb token create ci --role verifier --project shop";

export const command = new Command("token")
  .description("List, create and revoke the tokens that programs use")
  .addHelpText("after", examples(EXAMPLE));

command
  .command("list", { isDefault: true })
  .description("List tokens, without their secrets")
  .addOption(jsonOption())
  .addHelpText("after", examples("ewb token list"))
  .action(async (options: JsonOption) => {
    const items = await connect().listTokens();
    const rows = items.map(({ id, name, role, agent, projects, createdAt, revokedAt }) => ({
      Id: id,
      Name: name,
      Role: agent ? `${role} (${agent})` : role,
      Projects: projects.join(", ") || "all",
      Created: createdAt.slice(0, 10),
      State: revokedAt ? "revoked" : "active",
    }));
    printResult(options, { items }, ...table(rows));
  });

command
  .command("create")
  .description("Create a token. Only the secret goes to standard output, and only this once")
  .argument("<name>", "what it is for", checkedBy(Name))
  .addOption(new Option("--role <role>", "what it may do").choices(ROLES).makeOptionMandatory())
  .option(
    "-p, --project <key>",
    "where it may; repeat for several",
    (key: string, earlier: string[] = []) => [...earlier, checkedBy(ProjectKey)(key)],
  )
  .option("--agent <name>", "with the agent role: the only name that it may report under", checkedBy(Name))
  .addOption(jsonOption())
  .addHelpText(
    "after",
    examples(EXAMPLE, "ewb token create builder --role agent --agent claude-code --project shop"),
  )
  .action(async (name: string, { role, agent, project, ...options }: CreateOptions) => {
    if ((role === "agent") !== Boolean(agent)) throw badUsage("--role agent and --agent NAME go together.");
    const projects = project ?? (role === "admin" ? [] : [requireProject(await findProject({}))]);
    const created = await connect().createToken({ name, role, agent, projects });
    printResult(options, created, created.token);
    warn(`Keep it safe: it is not shown again. \`ewb token revoke ${created.id}\` ends it.`);
  });

command
  .command("revoke")
  .description("End a token at once")
  .argument("<id>", "its id, from ewb token list", checkedBy(Name))
  .addOption(jsonOption())
  .addHelpText("after", examples("ewb token revoke tok_5f0c2a9e41d7b3860c1e7a24"))
  .action(async (id: string, options: JsonOption) => {
    await connect().revokeToken(id);
    printResult(options, { id, revoked: true }, `Revoked ${id}.`);
  });
