import { Option } from "commander";
import * as z from "zod";
import { findCheckout } from "@/cli/agent/checkout";
import { badUsage } from "@/cli/failure";
import { knownGoal } from "@/cli/known";
import { checkedBy, requireProject } from "@/cli/options";
import { Name, SEVERITIES, Severity, Text, Time } from "@/server/contract/fields";
import { deriveId } from "@/server/contract/ids";
import type { EvidenceInput } from "@/server/contract/records/record";
import type { GoalItem } from "@/server/contract/replies/proofs";
import { plural, shortCommit, words } from "@/server/contract/wording";
import { type ProofInput, readJunit } from "@/server/integrations/formats/junit/proof";
import { parseReport } from "@/server/integrations/formats/junit/report";
import { micros } from "@/server/lib/time";
import { lastWritten, loadFiles } from "./files";
import type { Imported, ImportFormat } from "./format";
import { findRevision } from "./revision";

type JunitOptions = {
  goal?: string;
  title?: string;
  severity?: Severity;
  goalBranch?: string;
  ranAt?: string;
  run?: string;
  shards?: number;
};

export const junit: ImportFormat<JunitOptions> = {
  options: [
    new Option("--goal <key>", "the goal that the reports prove; created if it is new").argParser(
      checkedBy(Name),
    ),
    new Option("--title <text>", "a new goal's title").argParser(checkedBy(Text)),
    new Option(
      "--severity <level>",
      `a new goal's severity: ${SEVERITIES.join(", ")} (default: high)`,
    ).argParser(checkedBy(Severity)),
    new Option(
      "--goal-branch <name>",
      "the branch that a new goal follows (default: the repository's default)",
    ).argParser(checkedBy(Name)),
    new Option("--ran-at <time>", "when the tests ran (default: what the files tell)").argParser(
      checkedBy(Time),
    ),
    new Option("--run <id>", "joins the shards of one CI run into one proof").argParser(checkedBy(Name)),
    new Option("--shards <count>", "how many imports that run makes").argParser(
      checkedBy(z.coerce.number().int().min(1)),
    ),
  ],

  // A report that was cut off before its root is claimed too: passing over it could hide a failure.
  claimsFile: (head, path) =>
    /^\s*</.test(head)
      ? /<testsuites?\b/.test(head) || !/<[\w:.-]+[\s/>]/.test(head)
      : !head.trim() && /\.xml$/i.test(path),

  async read({ paths, options, client, ...request }): Promise<Imported> {
    const project = requireProject(request.project);
    const files = await loadFiles(paths);
    const { goal, run, shards } = options;
    if (!goal) {
      // A file that is no report at all is the first thing to hear of.
      for (const file of files) parseReport(file);
      throw badUsage("A JUnit report proves a goal. Name it with --goal, such as --goal unit-tests.");
    }
    if (shards && !run) throw badUsage("--shards needs --run, the id that all the shards share.");

    const { defaultBranch, ...revision } = await findRevision(options);
    const ranAt = options.ranAt ? micros(options.ranAt) : undefined;
    const reading = readJunit(files, {
      project,
      goal,
      run,
      shards,
      ...revision,
      ranAt,
      writtenAt: lastWritten(paths) * 1000,
    });
    const proof = reading.records[0] as ProofInput;

    const newGoal: EvidenceInput = {
      type: "goal",
      project,
      id: deriveId("goal", goal),
      occurredAt: proof.occurredAt,
      key: goal,
      title: options.title,
      severity: options.severity,
      resource: options.resource ?? (await registeredResource(project)),
      branch: options.goalBranch ?? defaultBranch ?? revision.branch,
    };
    // A goal has no version while proofs wait for it.
    const known = await knownGoal(client, project, goal);
    const exists = Boolean(known?.version);

    return {
      ...reading,
      warnings: [...(reading.warnings ?? []), ...(known && exists ? unapplied(options, known) : [])],
      records: exists ? [proof] : [newGoal, proof],
      source: `junit:${goal}`,
      // The same reports come with another file time, and two CI jobs may both find the goal new.
      yields: () => true,
      summary: async () => [describe(proof), ...whyNotCurrent(proof, await knownGoal(client, project, goal))],
    };
  },
};

function unapplied(options: JunitOptions & { resource?: string }, goal: GoalItem): string[] {
  const asked = {
    "--title": [options.title, goal.title],
    "--severity": [options.severity, goal.severity],
    "--goal-branch": [options.goalBranch, goal.branch],
    "--resource": [options.resource, goal.resource],
  };
  return Object.entries(asked).flatMap(([flag, [given, kept]]) =>
    given && given !== kept
      ? `${flag} is only for a new goal. ${goal.key} exists, and keeps ${kept ?? "none"}.`
      : [],
  );
}

/** In the project's own repository, a failing goal covers the agents that work there. */
async function registeredResource(project: string): Promise<string | undefined> {
  const checkout = await findCheckout(".");
  return checkout?.project === project ? checkout.resource : undefined;
}

/** Someone who imports a failure and finds the goal green is owed the reason. */
function whyNotCurrent(proof: ProofInput, goal: GoalItem | undefined): string[] {
  if (!goal || proof.run || goal.current?.id === proof.id) return [];
  const counts = proof.commit ? " It still counts for an attempt that made the commit." : "";
  return [`It is kept as history: ${whyHistory(proof, goal)}, and stays ${words(goal.state)}.${counts}`];
}

function whyHistory({ pinned, branch }: ProofInput, goal: GoalItem): string {
  if (pinned) return "the goal follows committed work";
  if (goal.branch && branch && goal.branch !== branch) return `the goal follows ${goal.branch}`;
  return "the goal has a proof of a later commit or run";
}

function describe({ goal, result, counts, commit, branch, detail }: ProofInput): string {
  const { tests = 0, ...parts } = counts ?? {};
  const tally = Object.entries(parts).flatMap(([name, count]) => (count ? [`${count} ${name}`] : []));
  const where = [commit && ` at ${shortCommit(commit)}`, branch && ` on ${branch}`].filter(Boolean).join("");
  return `${goal}: ${result}${where}. ${[plural(tests, "test"), ...tally].join(", ")}. ${detail ?? ""}`.trim();
}
