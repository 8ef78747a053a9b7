import { basename, dirname, join } from "node:path";
import { Command, Option } from "commander";
import type { Checkout } from "@/cli/agent/checkout";
import { toMarkdown } from "@/cli/check/markdown";
import { showProgress } from "@/cli/check/progress";
import { findRange, type RangeOptions } from "@/cli/check/range";
import { toTerminal } from "@/cli/check/terminal";
import { badUsage, Failure } from "@/cli/failure";
import { interruptible } from "@/cli/interrupt";
import { checkedBy, examples, type JsonOption, jsonOption, requireCheckout } from "@/cli/options";
import { printJson, warn } from "@/cli/output";
import { cacheDir } from "@/cli/settings";
import { checkChange } from "@/server/check/check";
import { type GoalChoice, INFERRED_KEY } from "@/server/check/goals";
import type { CheckResult } from "@/server/check/result";
import { differsInNoLine, snapshotWorkTree } from "@/server/check/trees";
import { meets } from "@/server/check/verdict";
import { sha256 } from "@/server/contract/ids";
import { GoalFile } from "@/server/contract/jobs";
import { parseInput } from "@/server/contract/parse";
import type { CheckVerdict } from "@/server/contract/verdicts";
import { shortCommit } from "@/server/contract/wording";
import { Scratch } from "@/server/runner/scratch/clone";

type Options = RangeOptions &
  JsonOption & { require: CheckVerdict; markdown?: boolean; cache: boolean; junit?: string };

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
  .option("--no-cache", "make every run again, and install again")
  .addOption(jsonOption().conflicts("markdown"))
  .option("--markdown", "print the result as Markdown")
  .addHelpText(
    "after",
    examples(
      "ewb check",
      "ewb check --base v1.2.0 --require proven",
      "ewb check --junit report.xml -- make check",
    ),
  )
  .action(check);

async function check(words: string[], options: Options): Promise<void> {
  const choice = chooseGoals(words, options);
  const checkout = await requireCheckout(".");
  const result = await interruptible((signal) =>
    runCheck(checkout, choice, options, signal).catch((error) => {
      if (signal.aborted)
        throw new Failure("Interrupted, so there is no verdict. Your files are as they were.");
      if (error.code !== "ENOSPC" && !/No space left on device|unable to write/.test(error.message))
        throw error;
      throw new Failure(
        `The disk is full, so there is no verdict. Make room, then check again. ${cacheDir()} can be deleted.`,
      );
    }),
  );
  const hasColours = process.stdout.isTTY ? process.stdout.hasColors() : Number(process.env.FORCE_COLOR) > 0;
  if (options.json) printJson(result);
  else
    process.stdout.write(
      options.markdown ? toMarkdown(result) : `${toTerminal(result, hasColours).join("\n")}\n`,
    );
  if (!meets(result.verdict, options.require)) process.exitCode = 1;
}

/** Commander hands over the words before and after `--` as one list. */
function chooseGoals(words: string[], { junit }: Options): GoalChoice {
  const dashes = process.argv.indexOf("--");
  const given = dashes < 0 ? [] : process.argv.slice(dashes + 1);
  if (given.length === 0 && junit)
    throw badUsage("--junit needs the command that writes the report, after --.");
  if (given.length === 0) return { keys: words };
  if (given.length < words.length) throw badUsage("Name goals, or give a command after --, and not both.");
  return { keys: [], given: parseInput(GoalFile, { key: INFERRED_KEY, command: given, junit }) };
}

async function runCheck(
  { root, stateFolder }: Checkout,
  choice: GoalChoice,
  options: Options,
  signal: AbortSignal,
): Promise<CheckResult> {
  // The work trees of one repository share its git folder, and so its clone.
  const gitFolder = dirname(stateFolder);
  const name = basename(basename(gitFolder) === ".git" ? dirname(gitFolder) : gitFolder);
  const folder = join(cacheDir(), "checks", sha256(gitFolder).slice(0, 12));
  const onWait = (): void =>
    warn("Another check of this repository is running. This one starts when it ends.");
  const { onProgress, stop } = showProgress();
  try {
    return await Scratch.use(
      { root, name, folder, run: sha256(folder).slice(0, 12), signal, onWait },
      async (scratch) => {
        // Both at once, for speed. What is wrong with the range is told first, since it explains the other.
        const [finding, snapshot] = [
          findRange(root, options),
          options.head ? null : snapshotWorkTree(scratch),
        ];
        await Promise.allSettled([finding, snapshot]);
        const { head, headTree, baseFor } = await finding;
        const tree = (await snapshot) ?? headTree;
        const isDirty = tree !== headTree;
        // The shell makes the empty file of `> result.json` before this command starts.
        const base = await baseFor(async () => !isDirty || differsInNoLine(scratch, headTree, tree));
        warn(`Checking ${isDirty ? "the work tree" : shortCommit(head)} against ${shortCommit(base)}`);
        return checkChange(
          scratch,
          { base, head, tree, isDirty },
          { ...choice, useCache: options.cache, onProgress },
        );
      },
    );
  } finally {
    stop();
    warn("");
  }
}
