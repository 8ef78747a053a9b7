import { randomUUID } from "node:crypto";
import { mkdir, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { Command, Option } from "commander";
import * as z from "zod";
import { currentBranch, defaultBranch, findBranchTip, hasUncommittedChanges } from "@/cli/agent/checkout";
import { writeWorkflows } from "@/cli/ci/workflows";
import { badUsage } from "@/cli/failure";
import { type Execute, inFolder } from "@/cli/goals/check";
import { describeProof, type Proved, proveGoals, sendGoals } from "@/cli/goals/prove";
import { git as history } from "@/cli/import/git";
import { sendReading } from "@/cli/import/send";
import { sourceRecords } from "@/cli/import/source-state";
import { knownGoal } from "@/cli/known";
import {
  checkedBy,
  examples,
  type JsonOption,
  jsonOption,
  type ProjectOption,
  projectOption,
  requireCheckout,
} from "@/cli/options";
import { print, printResult, warn } from "@/cli/output";
import { connect, isOnThisMachine } from "@/cli/settings";
import { ApiError, type Client } from "@/client";
import { inferRecipe } from "@/server/check/ecosystems";
import { projectOnDisk } from "@/server/check/ecosystems/project";
import { Name } from "@/server/contract/fields";
import type { GoalFile } from "@/server/contract/jobs";
import { GOALS_FOLDER, type GoalPlace } from "@/server/integrations/formats/goal-files";
import { git } from "@/server/integrations/git/git";
import { commitFacts, goalsAt, goalsOnDisk } from "@/server/runner/repository";
import { proveCommit } from "@/server/runner/scratch/temporary";

type Options = ProjectOption &
  JsonOption & { resource?: string; branch?: string; ci?: boolean; action?: string };
type Say = (line: string) => void;

const HISTORY_CHECKED = 20;

export const command = new Command("init")
  .description("Register a repository: its project, its history, and a first goal from its test script")
  .argument("[dir]", "the repository", ".")
  .addOption(projectOption("the project (default: the repository's name)"))
  .option(
    "--resource <name>",
    "its name in the project (default: from its remote, or its folder)",
    checkedBy(Name),
  )
  .option(
    "--branch <name>",
    "the branch that its goals follow (default: its default branch)",
    checkedBy(Name),
  )
  .addOption(
    new Option("--ci", "only write the workflows that check each pull request in GitHub Actions").conflicts(
      "branch",
    ),
  )
  .addOption(
    new Option("--action <owner/repo@ref>", "with --ci: where the workbench's sources are on GitHub")
      .argParser(checkedBy(z.string().regex(/^[\w.-]+\/[\w./-]+@[\w./-]+$/, "must be OWNER/REPO@REF")))
      .implies({ ci: true }),
  )
  .addOption(jsonOption())
  .addHelpText("after", examples("ewb init", "ewb init ../shop --project shop", "ewb init --ci"))
  .action(init);

async function init(folder: string, options: Options): Promise<void> {
  const { root, ...noted } = await requireCheckout(folder);
  const resource = options.resource ?? noted.resource;
  const project = options.project ?? noted.project ?? keyFrom(resource);
  if (options.ci) return initCi(root, { project, resource }, options);
  const branch = options.branch ?? (await defaultBranch(root));
  const place = { project, resource, branch };
  const tip = await findBranchTip(root, branch);
  if (!tip && options.branch) throw badUsage(`${root} has no branch ${branch}.`);
  const onBranch = (await currentBranch(root)) === branch;
  const committed = tip && !onBranch ? await goalsAt(root, tip) : [];
  const found = committed.length > 0 ? committed : await goalsOnDisk(root);
  const say: Say = options.json ? warn : print;

  const client = connect();
  await client.createProject({ key: project }).catch(unless("already_exists", "forbidden"));
  const reading = await history.read({
    paths: [root],
    project,
    options: { resource, branch: tip ? branch : undefined },
    client,
  });
  const marks = await sourceRecords({ ...reading, source: reading.source ?? "git" }, project, client);
  const { accepted } = await sendReading(
    client,
    { ...reading, records: [...reading.records, ...marks] },
    `the history of ${resource}`,
  );
  for (const [name, value] of Object.entries(place)) await git(root, "config", `ewb.${name}`, value);
  say(`Project ${project}, resource ${resource}.`);
  for (const line of (await reading.summary?.()) ?? []) say(line);
  for (const note of reading.notes) warn(`partial: ${note}`);

  const goals = found.length > 0 ? found : await writeFirstGoal(client, root, place, say);
  await sendGoals(client, goals, place);
  if (!tip) say("There is no commit yet, so nothing is proved. Run `ewb init` again after the first one.");
  const registered = tip !== null && (await register(client, root, { ...place, after: tip }, say));
  const proofs = tip ? await proveTip(client, root, place, { tip, goals, onBranch }) : [];

  const url = `${client.url}/attention?project=${project}`;
  printResult(options, { ...place, registered, accepted, proofs, url }, ...proofs.map(describeProof), url);
}

/** No address of the action is built in, so the default is a copy under the repository's own owner. */
async function initCi(
  root: string,
  { project, resource }: Omit<GoalPlace, "branch">,
  options: Options,
): Promise<void> {
  const owner = /^([\w-]+)\/[^/]+$/.exec(resource)?.[1] ?? "YOUR_ACCOUNT";
  const action = options.action ?? `${owner}/evidence-workbench@main`;
  const { written, kept } = await writeWorkflows(root, { action, project });
  const advice = `The action is taken from ${action}. Put a copy of the workbench's repository there, or edit \`uses:\`.`;
  printResult(
    options,
    { project, action, written, kept },
    ...written.map((path) => `Wrote ${path}.`),
    ...kept.map((path) => `Kept ${path}, which was there.`),
    ...(written.length > 0 && !options.action ? [advice] : []),
  );
}

function keyFrom(resource: string): string {
  const key = basename(resource)
    .toLowerCase()
    .replace(/[^a-z0-9._-]+/g, "-")
    .replace(/^[._-]+/, "")
    .slice(0, 64);
  if (!key) throw badUsage(`No project key follows from the name ${resource}. Give one with --project KEY.`);
  return key;
}

function unless(...codes: string[]): (error: unknown) => null {
  return (error) => {
    if (error instanceof ApiError && codes.includes(error.code)) return null;
    throw error;
  };
}

async function writeFirstGoal(
  client: Client,
  root: string,
  { project, resource }: GoalPlace,
  say: Say,
): Promise<GoalFile[]> {
  const commands = (await inferRecipe(await projectOnDisk(root)))?.recipe;
  if (!commands) {
    say(
      `Found no test script, so there is no goal yet. Describe one in ${GOALS_FOLDER}/tests.json, such as {"key": "tests", "command": ["make", "check"]}.`,
    );
    return [];
  }
  const taken = await knownGoal(client, project, "tests");
  const key = taken && taken.resource !== resource ? `${basename(resource)}-tests` : "tests";
  const goal = {
    key,
    version: 1,
    title: `The test suite of ${resource}`,
    severity: "high",
    ...commands,
    cadence: "0 * * * *",
  };
  await mkdir(join(root, GOALS_FOLDER), { recursive: true });
  await writeFile(join(root, GOALS_FOLDER, "tests.json"), `${JSON.stringify(goal, null, 2)}\n`);
  say(`Wrote ${GOALS_FOLDER}/tests.json. Once you commit it, the workbench runs it every hour.`);
  return goalsOnDisk(root);
}

/** A path means something only on this machine. */
async function register(
  client: Client,
  path: string,
  place: GoalPlace & { after: string },
  say: Say,
): Promise<boolean> {
  const reply =
    isOnThisMachine(client.url) &&
    (await client.addRepository({ ...place, path, history: HISTORY_CHECKED }).catch(unless("forbidden")));
  if (!reply)
    say(
      "The workbench will not run the goals by itself until an admin registers a clone: see `ewb repository add --help`.",
    );
  else
    say(
      `The runner checks the latest ${HISTORY_CHECKED} changes by agents, and each that lands on ${place.branch} from now on.`,
    );
  return Boolean(reply);
}

/** In place where the work tree is the tip, since what is installed there saves time. */
async function proveTip(
  client: Client,
  folder: string,
  { project, branch }: GoalPlace,
  { tip, goals, onBranch }: { tip: string; goals: GoalFile[]; onBranch: boolean },
): Promise<Proved[]> {
  if (goals.length === 0) return [];
  const subject = { branch, ...(await commitFacts(folder, tip)) };
  const inClone: Execute = (goal, signal, hasRunBefore) =>
    proveCommit(goal, tip, { root: folder, run: randomUUID(), signal }, hasRunBefore);
  const inPlace = onBranch && !(await hasUncommittedChanges(folder));
  return proveGoals(client, project, goals, subject, inPlace ? inFolder(folder) : inClone);
}
