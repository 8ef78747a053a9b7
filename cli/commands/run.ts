import { randomUUID } from "node:crypto";
import { basename } from "node:path";
import { createInterface } from "node:readline/promises";
import { Command } from "commander";
import * as z from "zod";
import { giveAccount } from "@/cli/agent/account";
import { changeFields } from "@/cli/agent/changes";
import { type Checkout, openCheckout } from "@/cli/agent/checkout";
import {
  type AttemptInput,
  askAdmission,
  buildCohort,
  type Cohort,
  type CohortOptions,
  describeCeiling,
  explainAdmission,
  likelyCohort,
  noteModel,
} from "@/cli/agent/cohort";
import { cohortOptions } from "@/cli/agent/options";
import { committedWork, recordProofs } from "@/cli/agent/proofs";
import { flushSpool, spool } from "@/cli/agent/spool";
import { type Verified, verifyByCheck, verifyByRuns } from "@/cli/agent/verify";
import { watchWork } from "@/cli/agent/watch";
import { runAgent } from "@/cli/agent/wrap";
import { Failure } from "@/cli/failure";
import { goalsToCheck } from "@/cli/goals/check";
import { interruptible } from "@/cli/interrupt";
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
import { plain, printJson, warn } from "@/cli/output";
import { connect } from "@/cli/settings";
import type { Client } from "@/client";
import { Level, Name, Ordinal } from "@/server/contract/fields";
import { ids } from "@/server/contract/ids";
import type { EvidenceInput } from "@/server/contract/records/record";
import { words } from "@/server/contract/wording";
import { Notes } from "@/server/integrations/formats/reading";
import { resolveCommit } from "@/server/integrations/git/git";
import { noteAtWork } from "@/server/runner/at-work";
import { goalsOnDisk } from "@/server/runner/repository";
import { goalsFor } from "@/server/runner/verification";

type Options = ProjectOption &
  JsonOption &
  CohortOptions & { level?: number; strict?: boolean; workItem?: string; try?: number };

const REQUEST_TIMEOUT_MS = 30_000;

export const command = new Command("run")
  .description("Ask admission, run an agent, record the attempt, and verify it with the goals")
  .argument("<command...>", "the agent's command, after --")
  .passThroughOptions()
  .addOption(projectOption())
  .option(
    "--level <0-5>",
    "the level to ask for (default: 2, or 1 when that is the ceiling)",
    checkedBy(z.string().regex(/^\d$/, "must be a digit").transform(Number).pipe(Level)),
  )
  .option("--strict", "without a terminal, refuse where a person would be asked")
  .option("--work-item <name>", "joins several tries into one outcome", checkedBy(Name))
  .option(
    "--try <number>",
    "which try at that work item this is",
    checkedBy(z.string().transform(Number).pipe(Ordinal)),
  )
  .addOption(jsonOption())
  .addHelpText(
    "after",
    examples('ewb run -- claude -p "Fix the cart" --permission-mode acceptEdits --output-format json'),
  )
  .action(run);
for (const option of cohortOptions("the command's name")) command.addOption(option);

async function run(agentCommand: string[], options: Options): Promise<void> {
  const project = requireProject(await findProject(options));
  const checkout = await openCheckout(".");
  const root = checkout?.root ?? process.cwd();
  const client = connect({ timeoutMs: REQUEST_TIMEOUT_MS });
  const agent = basename(agentCommand[0] ?? "");
  const asked = buildCohort(options, { agent }, checkout);

  // What waits may be the very evidence that admission turns on.
  if (checkout) await send(client, checkout);
  // Read before the agent starts, so that it cannot rewrite what it is judged by.
  const files = await goalsOnDisk(root);
  const goals = await goalsToCheck(client, project, goalsFor(asked.capability, files));
  await requireAdmission(client, project, likelyCohort(asked, checkout), options);
  const base = checkout && (await resolveCommit(root, "HEAD"));
  if (checkout) noteAtWork(checkout.stateFolder);
  const findWork = checkout && (await watchWork(root));
  const id = `run-${randomUUID()}`;
  const ended = await interruptible((signal) =>
    runAgent(agentCommand, { id, signal, quiet: Boolean(options.json) }),
  );
  const account = giveAccount({ id, command: agentCommand, agent: asked.agent, checkout }, ended);
  if (account.warning) warn(`warning: ${account.warning}`);
  const work = findWork && (await findWork(agentCommand, account.folders));
  const changes = work ?? { commits: [], files: [] };
  // All three tools exit with 0 when they were let do nothing.
  const isBlocked = checkout && !work && account.wasRefused && account.ended.result === "completed";
  const attempt: AttemptInput = {
    type: "attempt",
    project,
    id,
    occurredAt: new Date().toISOString(),
    cohort: buildCohort(options, { agent, model: fitName(account.model) }, checkout),
    toolVersion: fitName(account.toolVersion),
    workItem: options.workItem,
    try: options.try,
    ...account.ended,
    ...(isBlocked && { result: "blocked", stopReason: "policy_blocked" }),
    ...(await changeFields(work?.root ?? root, changes)),
  };
  await record(client, checkout, attempt);

  const { result, stopReason = null, cohort } = attempt;
  const ran = stopReason !== "provider_transport_failure" && result !== "cancelled";
  if (ran) noteModel(cohort, checkout);
  const committed = work && (await committedWork(work));
  const about = { project, attempt: id };
  const verify = (): Promise<Verified | null> =>
    base
      ? verifyByCheck(about, { checkout, base, work }, files.length > 0 ? goals : undefined)
      : verifyByRuns(about, root, changes, goals);
  const verified = ran ? await verify() : null;
  if (verified) {
    await record(client, checkout, verified.record);
    const judging = goals.map(({ goal }) => goal);
    if (committed) await recordProofs(client, project, judging, verified, committed);
  } else if (ran) warn("No goal applies, so the attempt is not verified. `ewb init` writes a first one.");

  const { criteria = [], verdict = null, lines = [] } = verified ?? {};
  if (!options.json) warn(...lines);
  if (isBlocked) warn("It changed nothing, because its edits were refused. Start it with leave to edit.");
  if (result !== "completed" || criteria.some(({ state }) => state === "failed")) {
    process.exitCode = 1;
    const now = await askAdmission(client, project, cohort, 0).catch(() => null);
    if (now?.ceiling === 0) warn(`From now on this agent may only read and plan: ${client.url}/attention`);
  }
  const url = `${client.url}/verification/${ids.attempt(project, id)}`;
  if (options.json) printJson({ attempt: id, result, stopReason, cohort, criteria, verdict, url });
  else warn(`${describeEnd(attempt, verified)}: ${url}`);
}

function fitName(name: string | undefined): string | undefined {
  return name ? new Notes().name(name, "a name") : undefined;
}

/** That an agent says it has completed its work is no verdict, so the verification's takes its place. */
function describeEnd({ result, stopReason }: AttemptInput, verified: Verified | null): string {
  const word = result === "completed" ? words(verified?.state ?? "not_tested") : result;
  const verdict = verified?.verdict ? `, ${words(verified.verdict)}` : "";
  return `Attempt ${word}${stopReason ? ` (${stopReason})` : ""}${verdict}`;
}

async function requireAdmission(
  client: Client,
  project: string,
  cohort: Cohort,
  { level, strict }: Options,
): Promise<void> {
  const admission = await askAdmission(client, project, cohort, level);
  const why = explainAdmission(admission);
  if (admission.decision === "deny") throw new Failure(`Admission is denied. ${why}`);
  if (admission.decision === "allow") return;
  if (process.stdin.isTTY && process.stderr.isTTY) {
    const terminal = createInterface({ input: process.stdin, output: process.stderr });
    const answer = await terminal.question(`${plain(why)}\nRun it? [y/N] `).catch(() => "");
    terminal.close();
    if (!/^y(?:es)?$/i.test(answer.trim())) throw new Failure("It was not approved, so nothing ran.");
  } else if (strict)
    throw new Failure(`A person must approve this, and there is no terminal to ask on. ${why}`);
  else
    warn(
      `warning: a person should approve this, and there is no terminal to ask on. It runs unapproved, which --strict would refuse. ${describeCeiling(admission)}`,
    );
}

/** The agent's work is done by now, so its record waits on disk if the workbench is away. */
async function record(client: Client, checkout: Checkout | null, evidence: EvidenceInput): Promise<void> {
  if (!checkout) return void (await client.sendEvidence([evidence]));
  spool(checkout, [evidence]);
  await send(client, checkout).catch((error: Error) =>
    warn(`warning: ${error.message} The ${evidence.type} is kept, and goes with the next run.`),
  );
}

async function send(client: Client, checkout: Checkout): Promise<void> {
  for (const refusal of await flushSpool(checkout, () => client)) warn(`warning: ${refusal}`);
}
