import { z } from "zod";
import { Duration, listOf, Name, Text } from "@/server/evidence/fields";
import { digest } from "@/server/evidence/ids";
import { GoalRecord } from "@/server/evidence/proof";
import type { EvidenceInput } from "@/server/evidence/record";
import { DAY, parseDuration } from "@/server/evidence/time";
import { readJson } from "./json";
import { type SourceFile, unreadable } from "./reading";

export const GOALS_FOLDER = ".evidence/goals";
export const GOALS_MAX = 200;

const Arguments = z
  .array(Text, { error: 'must be a list of arguments, such as ["npm", "test"]; no shell reads it' })
  .refine(([program]) => Boolean(program), "must begin with a program");

export const GoalFile = z.strictObject({
  ...GoalRecord.pick({
    key: true,
    version: true,
    title: true,
    severity: true,
    capability: true,
    cadence: true,
    freshFor: true,
  }).shape,
  command: Arguments,
  setup: Arguments.nullish(),
  junit: Name.refine(
    (glob) => !/^\/|(?:^|\/)\.\.(?:\/|$)/.test(glob),
    "must stay inside the repository",
  ).nullish(),
  timeout: Duration.refine((text) => (parseDuration(text) ?? 0) <= DAY, "must be at most a day").default(
    "PT10M",
  ),
  protect: listOf(Name).nullish(),
});
export type GoalFile = z.output<typeof GoalFile>;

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

/** The record holds a digest of how the goal runs, and never the command: what is sent is not what is run. */
export function goalRecord(goal: GoalFile, place: GoalPlace, occurredAt: string): EvidenceInput {
  const { command, setup, junit, timeout: _timeout, ...fields } = goal;
  const { project, resource, branch } = place;
  return {
    ...fields,
    type: "goal",
    id: `${goal.key}@${goal.version}`,
    occurredAt,
    project,
    resource,
    branch,
    commandDigest: digest([command, setup ?? null, junit ?? null]),
  };
}
