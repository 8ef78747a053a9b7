import { randomUUID } from "node:crypto";
import { Command } from "commander";
import * as z from "zod";
import { badUsage, Failure } from "@/cli/failure";
import { loadFile } from "@/cli/import/files";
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
import { describeChange, describePolicy, describeTrial } from "@/cli/policy/describe";
import { connect } from "@/cli/settings";
import { Text } from "@/server/contract/fields";
import { parseInput } from "@/server/contract/parse";
import { Policy, PolicyFields } from "@/server/contract/policy";
import { readJson } from "@/server/integrations/formats/json";

type Options = JsonOption & ProjectOption;

const EXAMPLE = 'ewb policy set maximum=3 bars.2=0.75 --project shop --reason "Trial period"';

const PolicyFile = z.preprocess(
  (value) => ("revision" in Object(value) ? Object(value).policy : value),
  PolicyFields,
);

export const command = new Command("policy")
  .description("Show, try or change what a project's agents must do to earn autonomy")
  .addHelpText("after", examples("ewb policy show --project shop", EXAMPLE));

command
  .command("show", { isDefault: true })
  .description("Show each setting, and what it means")
  .addOption(projectOption())
  .addOption(jsonOption())
  .addHelpText("after", examples("ewb policy show --project shop"))
  .action(async (options: Options) => {
    const { item } = await connect().get("policies", requireProject(await findProject(options)));
    printResult(options, item, ...describePolicy(item));
  });

command
  .command("set")
  .description("Change settings, as one audited action")
  .argument("<name=value...>", "each value is JSON: a number, true, false, null or a list")
  .addOption(projectOption())
  .option("--reason <text>", "why, for the record", checkedBy(Text))
  .addOption(jsonOption())
  .addHelpText("after", examples(EXAMPLE))
  .action(async (assignments: string[], options: Options & { reason?: string }) => {
    const client = connect();
    const { item } = await client.get("policies", requireProject(await findProject(options)));
    const answer = await client.act({
      requestId: randomUUID(),
      action: "policy.update",
      subject: item.id,
      expectedRevision: item.revision,
      reason: options.reason,
      policy: parseInput(Policy, assignments.reduce(assign, item.policy)),
    });
    // A script that sets what is set already has got what it asked for.
    const unchanged = answer.reasons.some(({ code }) => code === "no_change");
    if (answer.state !== "confirmed" && !unchanged) {
      throw new Failure(
        `The policy was not changed. ${answer.reasons.map(({ text, next }) => `${text} ${next}`).join(" ")}`,
      );
    }
    const { item: after } = await client.get("policies", item.id);
    const change = !unchanged && after.lastChange ? ["", ...describeChange(after.lastChange)] : [];
    printResult(options, after, ...describePolicy(after), ...change);
  });

command
  .command("try")
  .description("Replay the project's history under other settings, and write nothing")
  .argument(
    "<file>",
    'JSON with the settings to change, such as {"approvalFrom": 4}, or what `ewb policy show --json` prints',
  )
  .addOption(projectOption())
  .addOption(jsonOption())
  .addHelpText("after", examples("ewb policy try looser.json --project shop"))
  .action(async (path: string, options: Options) => {
    const fields = readJson(PolicyFile, await loadFile(path));
    const trial = await connect().tryPolicy(requireProject(await findProject(options)), fields);
    printResult(options, trial, ...describeTrial(trial));
  });

function assign(policy: Record<string, unknown>, assignment: string): Record<string, unknown> {
  const [, name = "", key, json = ""] = /^(\w+)(?:\.(\w+))?=(.*)$/s.exec(assignment) ?? [];
  if (!Object.hasOwn(Policy.shape, name)) {
    throw badUsage(
      `"${assignment}" must be NAME=VALUE, with one of these names: ${Object.keys(Policy.shape).join(", ")}.`,
    );
  }
  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch {
    throw badUsage(`The value of ${name} must be JSON, such as 3, 0.75, true or null, and not "${json}".`);
  }
  return { ...policy, [name]: key ? { ...(policy[name] as object), [key]: value } : value };
}
