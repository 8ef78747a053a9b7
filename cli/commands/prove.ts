import { Command } from "commander";
import { defaultBranch } from "@/cli/agent/checkout";
import { badUsage } from "@/cli/failure";
import { inFolder } from "@/cli/goals/check";
import { describeProof, proveGoals, sendGoals, subjectIn } from "@/cli/goals/prove";
import {
  examples,
  findProject,
  type JsonOption,
  jsonOption,
  type ProjectOption,
  projectOption,
  requireCheckout,
  requireProject,
} from "@/cli/options";
import { printResult, warn } from "@/cli/output";
import { connect } from "@/cli/settings";
import { GOALS_FOLDER } from "@/server/integrations/formats/goal-files";
import { goalsOnDisk } from "@/server/runner/repository";

export const command = new Command("prove")
  .description("Run this repository's goals here, and record the proofs")
  .argument("[goal...]", "their keys (default: all)")
  .addOption(projectOption())
  .addOption(jsonOption())
  .addHelpText("after", examples("ewb prove", "ewb prove checkout"))
  .action(prove);

async function prove(keys: string[], options: ProjectOption & JsonOption): Promise<void> {
  const { root, resource } = await requireCheckout(".");
  const all = await goalsOnDisk(root);
  if (all.length === 0) throw badUsage(`${GOALS_FOLDER} holds no goal. \`ewb init\` writes a first one.`);
  const unknown = keys.find((key) => !all.some((goal) => goal.key === key));
  if (unknown)
    throw badUsage(`There is no goal "${unknown}". The goals are: ${all.map(({ key }) => key).join(", ")}.`);
  const project = requireProject(await findProject(options));
  const client = connect();

  const branch = await defaultBranch(root);
  const subject = await subjectIn(root, branch);
  if (subject.pinned && !subject.commit)
    warn("warning: there are uncommitted changes, so these runs prove no commit. They are kept as history.");
  // Only the goals' own branch defines them.
  if ((subject.branch ?? branch) === branch) await sendGoals(client, all, { project, resource, branch });
  const chosen = all.filter(({ key }) => keys.length === 0 || keys.includes(key));
  const proofs = await proveGoals(client, project, chosen, subject, inFolder(root));
  printResult(options, { proofs }, ...proofs.map(describeProof));
  if (proofs.some(({ result }) => result !== "passed")) process.exitCode = 1;
}
