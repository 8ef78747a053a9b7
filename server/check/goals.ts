// Which goals a change is judged by.

import { basename } from "node:path";
import { GoalFile } from "@/server/contract/jobs";
import { Problem } from "@/server/contract/problem";
import { GOALS_FOLDER, isGoalFile, readGoalFiles } from "@/server/integrations/formats/goal-files";
import { promisesReport } from "@/server/runner/execute";
import { inferAs, inferRecipe } from "./ecosystems";
import { findRunner } from "./ecosystems/javascript-runners";
import type { Project, Recipe } from "./ecosystems/project";
import { toScript } from "./ecosystems/shell";
import type { Reason } from "./result";

/** An inferred goal follows each side's own manifests, as `npm test` would. A written one is the same on both. */
export type CheckedGoal = { base: GoalFile; head: GoalFile; scripts: string[] };

export type GoalChoice = {
  /** Only the goals with these keys, if any are given. */
  keys: string[];
  /** These take the place of the repository's goals. */
  given?: GoalFile[];
  /** For a base that has no goals, in place of the change's own. */
  fallback?: GoalFile[];
  /** Leaves out the goals that do not judge this work. */
  applies?: (goal: GoalFile) => boolean;
};

type Found = { goals: CheckedGoal[]; reasons: Reason[] };

export const INFERRED_KEY = "tests";

const NONE_APPLIES: Reason = { code: "no_goal", text: "No goal applies to this work." };

export async function chooseGoals(
  base: Project,
  head: Project,
  { keys, given, fallback = [], applies = () => true }: GoalChoice,
): Promise<Found> {
  const found = given ? { goals: given.map(written), reasons: [] } : await findGoals(base, head, fallback);
  const goals = found.goals.filter((goal) => applies(goal.base));
  const reasons = goals.length === 0 && found.goals.length > 0 ? [NONE_APPLIES] : found.reasons;
  const known = goals.map((goal) => goal.base.key);
  const unknown = keys.find((key) => !known.includes(key));
  if (unknown && goals.length > 0)
    throw new Problem(
      "invalid_input",
      `There is no goal "${unknown}" to check with. The goals are: ${known.join(", ")}.`,
    );
  return { goals: goals.filter((goal) => keys.length === 0 || keys.includes(goal.base.key)), reasons };
}

async function findGoals(base: Project, head: Project, fallback: GoalFile[]): Promise<Found> {
  const atBase = await readGoals(base);
  if (atBase.length > 0) return { goals: atBase.map(written), reasons: [] };
  if (fallback.length > 0) return { goals: fallback.map(written), reasons: [] };
  const atHead = await readGoals(head);
  if (atHead.length > 0) {
    const text = "Base has no goals, so the change is judged by its own.";
    return { goals: atHead.map(written), reasons: [{ code: "goals_from_head", text }] };
  }
  const inferred = (await inferRecipe(base).catch(unlessUnreadable)) ?? (await inferRecipe(head));
  if (!inferred) {
    const next = `Name the command, as in \`ewb check --junit report.xml -- make check\`, or describe a goal in ${GOALS_FOLDER}/.`;
    return { goals: [], reasons: [{ code: "no_goal", text: "Found no tests to run.", next }] };
  }
  const own = await inferAs(inferred.ecosystem, head).catch(unlessUnreadable);
  const recipe = own && promisesReport(own) === promisesReport(inferred.recipe) ? own : inferred.recipe;
  const toGoal = (from: Recipe): GoalFile => GoalFile.parse({ key: INFERRED_KEY, ...from });
  return {
    goals: [
      {
        base: toGoal(inferred.recipe),
        head: toGoal(recipe),
        scripts: inferred.ecosystem === "javascript" ? ["test"] : [],
      },
    ],
    reasons: [
      {
        code: "goal_inferred",
        text: `There is no goal file, so the tests are run with: ${toScript(recipe.command)}`,
      },
    ],
  };
}

async function readGoals(project: Project): Promise<GoalFile[]> {
  const files = [...project.files]
    .filter(isGoalFile)
    .map(async (path) => ({ path, bytes: await project.load(path) }));
  return readGoalFiles(await Promise.all(files));
}

function written(goal: GoalFile): CheckedGoal {
  const whole = { ...goal, command: withoutBail(goal.command) };
  return { base: whole, head: whole, scripts: [] };
}

/** A runner that stops at an old failure would hide what the change broke behind it. */
function withoutBail(command: string[]): string[] {
  if (command.some((word) => basename(word) === "pytest") && !command.includes("--"))
    return [...command, "--maxfail=0"];
  const cargo = command.findIndex((word, at) => word === "test" && command[at - 1] === "cargo");
  if (cargo >= 0 && !command.includes("--no-fail-fast"))
    return command.toSpliced(cargo + 1, 0, "--no-fail-fast");
  if (command[0] === "go") return command.filter((word) => !/^--?failfast$/.test(word));
  const isBail = (word = ""): boolean => /^(?:--bail(?:=\d+)?|-b)$/.test(word);
  return findRunner(command)
    ? command.filter((word, at) => !isBail(word) && !(isBail(command[at - 1]) && /^\d+$/.test(word)))
    : command;
}

/** A manifest that one side has broken is for its run to report. */
function unlessUnreadable(error: unknown): undefined {
  if (error instanceof Problem) return undefined;
  throw error;
}
