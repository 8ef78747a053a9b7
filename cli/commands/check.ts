import { Command, Option } from "commander";
import * as z from "zod";
import { COHORT_OPTIONS } from "@/cli/agent/cohort";
import { cohortOptions } from "@/cli/agent/options";
import { toMarkdown } from "@/cli/check/markdown";
import { findRange, type RangeOptions } from "@/cli/check/range";
import type { RecordOptions } from "@/cli/check/record";
import { withScratch } from "@/cli/check/scratch";
import { toTerminal } from "@/cli/check/terminal";
import { isInActions } from "@/cli/ci/event";
import { withoutCommands } from "@/cli/ci/log";
import { badUsage } from "@/cli/failure";
import {
  checkedBy,
  examples,
  type JsonOption,
  jsonOption,
  projectOption,
  requireCheckout,
} from "@/cli/options";
import { plainLines, warn } from "@/cli/output";
import type { Range } from "@/server/check/check";
import { checkChange } from "@/server/check/check";
import { type GoalChoice, INFERRED_KEY } from "@/server/check/goals";
import type { CheckResult } from "@/server/check/result";
import { differsInNoLine, snapshotWorkTree } from "@/server/check/trees";
import { meets } from "@/server/check/verdict";
import { Name, Ordinal } from "@/server/contract/fields";
import { GoalFile } from "@/server/contract/jobs";
import { parseInput } from "@/server/contract/parse";
import type { CheckVerdict } from "@/server/contract/verdicts";
import { shortCommit } from "@/server/contract/wording";
import type { Scratch } from "@/server/runner/scratch/clone";

type Options = RangeOptions &
  RecordOptions &
  JsonOption & {
    require: CheckVerdict;
    markdown?: boolean;
    cache: boolean;
    junit?: string;
    record?: boolean;
    comment?: boolean;
    history?: number;
    probe?: number;
    expectHeldOut?: boolean;
  };

const count = checkedBy(z.string().transform(Number).pipe(Ordinal));

export const command = new Command("check")
  .description("Say whether a change holds, by running the old and the new tests on the old and the new code")
  .usage("[options] [goal...] [-- command...]")
  .argument("[goal...]", "their keys (default: all). After --, a command to run instead of the goals")
  .option("--base <ref>", "compare with where the change left this (default: the default branch)")
  .option("--head <ref>", "check this commit (default: the work tree as it stands)")
  .addOption(
    new Option("--require <verdict>", "exit with 0 for this verdict or a better one")
      .choices(["proven", "unbroken", "needs_review"])
      .default("unbroken"),
  )
  .option(
    "--junit <glob>",
    "the JUnit reports that the command after -- writes",
    checkedBy(GoalFile.shape.junit),
  )
  .addOption(
    new Option(
      "--history <count>",
      "check each of the branch's latest changes, and count the verdicts by agent",
    )
      .argParser(count)
      .conflicts([
        "base",
        "comment",
        "markdown",
        "probe",
        "expectHeldOut",
        "require",
        "workItem",
        ...COHORT_OPTIONS.filter((name) => name !== "resource"),
      ]),
  )
  .addOption(
    new Option("--probe [seconds]", "then undo the edits to the code, to find those that no test would miss")
      .preset("120")
      .argParser(count),
  )
  .option("--expect-held-out", "this change was to make the goals' held-out tests pass")
  .option("--record", "send the check to the workbench, as the verification of the agent's attempt")
  .addOption(projectOption("with --record: the project"))
  .option("--work-item <name>", "with --record: joins several tries into one outcome", checkedBy(Name))
  .option("--comment", "in GitHub Actions: keep a comment on the pull request up to date, with GITHUB_TOKEN")
  .option("--no-cache", "make every run again, and install again")
  .addOption(jsonOption().conflicts("markdown"))
  .option("--markdown", "print the result as Markdown")
  .addHelpText(
    "after",
    examples(
      "ewb check",
      "ewb check --base v1.2.0 --require proven",
      "ewb check --probe 60",
      "ewb check --junit report.xml -- make check",
      "ewb check --record --agent claude-code",
      "ewb check --history 50",
    ),
  )
  .action(check);

for (const option of cohortOptions("from the commits' trailers")) command.addOption(option);

async function check(words: string[], options: Options): Promise<void> {
  const choice = chooseGoals(words, options);
  const idle = !options.record && [...COHORT_OPTIONS, "project", "workItem"].find((name) => name in options);
  if (idle)
    throw badUsage(`--${idle.replace("I", "-i")} says how to record the check, so it goes with --record.`);
  if (options.record && isInActions())
    warn(
      "warning: this job runs the change's code while it holds the workbench's token. Record the check's JSON in another job, with `ewb import`.",
    );
  const checkout = await requireCheckout(".");
  // Loaded only when they are asked for, since a plain check should start at once.
  if (options.history)
    return (await import("@/cli/check/history")).checkHistory(checkout, choice, {
      ...options,
      history: options.history,
    });
  const { result, url } = await withScratch(checkout, async (scratch, onProgress) => {
    const range = await chooseRange(scratch, options);
    const record =
      options.record && (await (await import("@/cli/check/record")).prepareRecord(checkout, range, options));
    warn(
      `Checking ${range.isDirty ? "the work tree" : shortCommit(range.head)} against ${shortCommit(range.base)}`,
    );
    const examined = await checkChange(scratch, range, {
      ...choice,
      useCache: options.cache,
      onProgress,
      probeSeconds: options.probe,
      expectsHeldOut: options.expectHeldOut,
    });
    return { result: examined.result, url: record ? await record(examined) : undefined };
  }).finally(() => warn(""));
  process.stdout.write(withoutCommands(render(result, url, options)));
  if (url) warn(`Recorded: ${url}`);
  if (isInActions() || options.comment)
    await (await import("@/cli/ci/report")).reportInCi(result, url, options);
  if (!meets(result.verdict, options.require)) process.exitCode = 1;
}

function render(result: CheckResult, url: string | undefined, { json, markdown }: Options): string {
  if (json) return `${plainLines(JSON.stringify({ ...result, url }, null, 2))}\n`;
  if (markdown) return toMarkdown(result);
  const hasColours = process.stdout.isTTY ? process.stdout.hasColors() : Number(process.env.FORCE_COLOR) > 0;
  return `${toTerminal(result, hasColours).join("\n")}\n`;
}

/** Commander hands over the words before and after `--` as one list. */
function chooseGoals(words: string[], { junit }: Options): GoalChoice {
  const dashes = process.argv.indexOf("--");
  const given = dashes < 0 ? [] : process.argv.slice(dashes + 1);
  if (given.length === 0 && junit)
    throw badUsage("--junit needs the command that writes the report, after --.");
  if (given.length === 0) return { keys: words };
  if (given.length < words.length) throw badUsage("Name goals, or give a command after --, and not both.");
  return { keys: [], given: [parseInput(GoalFile, { key: INFERRED_KEY, command: given, junit })] };
}

async function chooseRange(scratch: Scratch, options: RangeOptions): Promise<Range> {
  const isInCi = process.env.GITHUB_EVENT_PATH || process.env.CI_MERGE_REQUEST_DIFF_BASE_SHA;
  const told =
    isInCi && !options.base && (await (await import("@/cli/ci/range")).findCiRange(scratch, options.head));
  if (told) return told;
  // Both at once, for speed. What is wrong with the range is told first, since it explains the other.
  const [finding, snapshot] = [
    findRange(scratch.options.root, options),
    options.head ? null : snapshotWorkTree(scratch),
  ];
  await Promise.allSettled([finding, snapshot]);
  const { head, headTree, baseFor } = await finding;
  const tree = (await snapshot) ?? headTree;
  const isDirty = tree !== headTree;
  // The shell makes the empty file of `> result.json` before this command starts.
  const base = await baseFor(async () => !isDirty || differsInNoLine(scratch, headTree, tree));
  return { base, head, tree, isDirty };
}
