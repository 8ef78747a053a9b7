// What CI said of a commit, from check runs, Actions jobs and commit statuses alike.

import { groupBy, sortBy } from "@/server/lib/collections";
import type { CheckRun, Status, WorkflowRun } from "./types";
import { workflowFile } from "./workflows";

export const ACTIONS_APP = "github-actions";

/** One run of one check. */
export type Check = {
  /** Rises with time, among the runs of one check. */
  id: number;
  name: string;
  /** Who reports it: a workflow, another app, or a commit status. */
  source: string;
  appId?: number;
  suite?: number;
  /** The file of its workflow. */
  workflow?: string;
  /** Null until it has ended. */
  conclusion: CheckRun["conclusion"];
  startedAt: string | null;
  endedAt: string | null;
  url: string | null;
};

export type CommitChecks = { checks: Check[]; runs: WorkflowRun[] };

/** A check that verifies, by its name or its workflow's file. A branch may require it of one app. */
export type Wanted = { name: string; appId?: number | null };

export function isWanted({ name, appId }: Wanted, check: Check): boolean {
  // A branch's protection says -1 for "any app".
  const isFromApp = !appId || appId < 0 || !check.appId || appId === check.appId;
  return isFromApp && [check.name, check.workflow].some((own) => own?.toLowerCase() === name.toLowerCase());
}

export function fromCheckRuns(checkRuns: CheckRun[], runs: WorkflowRun[]): Check[] {
  return checkRuns.map(({ id, name, app, check_suite, status, conclusion, ...when }) => {
    const suite = check_suite?.id;
    const run = runs.find(({ check_suite_id }) => suite && check_suite_id === suite);
    const workflow = run && workflowFile(run);
    // Two workflows may have a job of one name, and one's pass must not replace the other's failure.
    const within = app?.slug === ACTIONS_APP ? `/${workflow ?? suite}` : "";
    return {
      id,
      name,
      source: `${app?.slug ?? "github"}${within}`,
      appId: app?.id,
      suite,
      workflow,
      conclusion: status === "completed" ? conclusion : null,
      startedAt: when.started_at,
      endedAt: when.completed_at,
      url: when.html_url,
    };
  });
}

/** Each result is a run. A context is the same in any letter case. */
export function fromStatuses(statuses: Status[]): Check[] {
  const contexts = groupBy(
    sortBy(statuses, ({ id }) => [id]),
    ({ context }) => context.toLowerCase(),
  );
  return [...contexts].flatMap(([name, own]) =>
    own
      .filter((status) => status.state !== "pending" || status === own.at(-1))
      .map(({ id, state, created_at, target_url }) => ({
        id,
        name,
        source: "status",
        conclusion: state === "pending" ? null : state === "success" ? "success" : "failure",
        startedAt: own[0]?.created_at ?? null,
        endedAt: created_at,
        url: target_url,
      })),
  );
}
