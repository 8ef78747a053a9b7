import { deriveId, digest } from "@/server/contract/ids";
import { GoalFile } from "@/server/contract/jobs";
import type { EvidenceInput } from "@/server/contract/records/record";
import { readJson } from "./json";
import { type SourceFile, unreadable } from "./reading";

export const GOALS_FOLDER = ".evidence/goals";
/** For what an inferred goal writes: its reports and its virtual environment. The folder ignores itself. */
export const LOCAL_FOLDER = ".evidence/local";
const GOALS_MAX = 200;

export function isGoalFile(path: string): boolean {
  return path.startsWith(GOALS_FOLDER) && /^\/[^./][^/]*\.json$/i.test(path.slice(GOALS_FOLDER.length));
}

/** The whole folder, or a refusal that names the file and the field. */
export function readGoalFiles(files: SourceFile[]): GoalFile[] {
  if (files.length > GOALS_MAX) {
    throw unreadable(GOALS_FOLDER, `there are ${files.length} goals, over the limit of ${GOALS_MAX}.`);
  }
  const paths = new Map<string, string>();
  return files.map((file) => {
    const goal = readJson(GoalFile, file);
    const other = paths.get(goal.key);
    if (other) throw unreadable(file.path, `key is also the key of ${other}; give each goal its own.`);
    paths.set(goal.key, file.path);
    return goal;
  });
}

export type GoalPlace = { project: string; resource: string; branch: string };

/**
 * The record holds a digest of how the goal runs, and never the command: what is sent is not what is run.
 * Its id follows from all but its time, so an id that is taken means that the goal is already there.
 */
export function goalRecord(goal: GoalFile, place: GoalPlace, occurredAt: string): EvidenceInput {
  const {
    command,
    setup,
    junit,
    jest,
    output,
    tests,
    carry,
    coverage,
    heldOut,
    timeout: _timeout,
    ...fields
  } = goal;
  const { project, resource, branch } = place;
  // A goal that uses none of these must keep the digest that it had before they existed.
  const optional = Object.entries({ jest, output, tests, carry, coverage, heldOut }).filter(
    ([, value]) => value,
  );
  const commandDigest = digest([command, setup ?? null, junit ?? null, ...optional]);
  const content = { ...fields, project, resource, branch, commandDigest };
  return { ...content, type: "goal", id: deriveId("goal", digest(content)), occurredAt };
}
