import { Cron } from "croner";
import { sql } from "drizzle-orm";
import { type Goal, goals, type ProofMark, proofs } from "@/db/schema/proofs";
import { explain } from "@/server/contract/reasons";
import type { GoalItem, ProofRun } from "@/server/contract/replies/proofs";
import { textArray } from "@/server/ledger/sql";
import { validAt } from "@/server/ledger/state";
import { distinct } from "@/server/lib/collections";
import { formatTime, type Micros } from "@/server/lib/time";
import { instant } from "@/server/reporting/item";
import { loadSubjects } from "@/server/reporting/paging/subject-cache";
import { authorizedKeys, once } from "@/server/reporting/snapshot";
import { scheduleState } from "@/server/rules/proofs/schedule";
import { goalState, isStale, listGoalReasons, staleAt } from "@/server/rules/proofs/summary";

/** Every goal that the caller may see, whatever the filter. */
export const allGoals = once(async (snapshot): Promise<Goal[]> => {
  const all = await loadSubjects(snapshot, goals, authorizedKeys(snapshot));
  const undefinedIds = all.filter(({ definition }) => !definition).map(({ id }) => id);
  if (undefinedIds.length === 0) return all;
  // A goal whose record and proofs have all been retracted is no goal.
  const proved = await snapshot.tx.execute<{ id: string }>(sql`
    select goal.id from unnest(${textArray(undefinedIds)}) goal(id), lateral (
      select from ${proofs} where goal_id = goal.id and not retracted and ${validAt(proofs, snapshot)} limit 1) proof`);
  const waiting = new Set(proved.map(({ id }) => id));
  return all.filter(({ id, definition }) => definition || waiting.has(id));
});

export function goalItem(goal: Goal, asOf: Micros): GoalItem {
  const { id, project, revision, key, status, definition, standing } = goal;
  const { current, lastGreen, firstFailing } = standing;
  return {
    id,
    project,
    revision,
    reasons: listGoalReasons(goal, asOf).map(explain),
    evidence: distinct(
      [current, firstFailing, lastGreen]
        .flatMap((mark) => mark?.evidence ?? [])
        .concat(definition?.entry ?? []),
    ),
    key,
    title: definition?.title ?? key,
    version: definition?.version ?? null,
    status,
    severity: definition?.severity ?? null,
    resource: definition?.resource ?? null,
    branch: definition?.branch ?? null,
    cadence: definition?.cadence ?? null,
    nextRun: findNextRun(goal, asOf),
    schedule: {
      state: scheduleState(goal, asOf),
      lastOccurrence: instant(goal.schedule?.last?.occurrence ?? null),
      missed: goal.schedule?.missed ?? 0,
      lastMissed: goal.schedule?.last?.missed ?? 0,
    },
    state: goalState(goal),
    stale: isStale(goal, asOf),
    freshUntil: instant(staleAt(goal)),
    flaky: standing.flaky !== null,
    current: current && proofRun(current),
    lastGreen: lastGreen && proofRun(lastGreen),
    firstFailing: firstFailing && proofRun(firstFailing),
    streak: standing.streak ?? { result: null, length: 0 },
    strip: standing.strip,
    requests: goal.requests.map((request) => ({ ...request, at: formatTime(request.at) })),
  };
}

export function proofRun(mark: ProofMark): ProofRun {
  const { key, evidence, goalVersion, result, detail, branch, commit, parent, counts } = mark;
  return {
    id: key,
    entry: evidence[0] ?? "",
    goalVersion,
    result,
    detail,
    branch,
    commit,
    parent,
    counts,
    occurredAt: formatTime(mark.occurredAt),
  };
}

function findNextRun({ definition, status }: Goal, asOf: Micros): string | null {
  if (!definition?.cadence || status !== "enabled") return null;
  const next = new Cron(definition.cadence, { timezone: "UTC" }).nextRun(new Date(asOf / 1000));
  return next && formatTime(next.getTime() * 1000);
}
