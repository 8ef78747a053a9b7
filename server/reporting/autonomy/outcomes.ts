import { and, type SQL, sql } from "drizzle-orm";
import { type Cohort, outcomes } from "@/db/schema/reliability";
import { MEASURES, type Measure } from "@/server/contract/outcome";
import type { Policy } from "@/server/contract/policy";
import type { Filters } from "@/server/contract/requests/query";
import { policyAt } from "@/server/ledger/queries/autonomy";
import { validAt } from "@/server/ledger/state";
import { DAY, type Micros } from "@/server/lib/time";
import { equals } from "@/server/reporting/paging/keyset";
import type { Snapshot } from "@/server/reporting/snapshot";
import { WINDOW_OUTCOMES } from "@/server/rules/reliability/window";

/** Excluded outcomes count beside a window from here on. */
export function windowStart({ recent }: Cohort, policy: Policy, asOf: Micros): Micros {
  return Math.max(asOf - policy.windowDays * DAY, recent[WINDOW_OUTCOMES - 1]?.[0] ?? 0);
}

/** The outcomes that a cohort's window counts. */
export function windowQuery(snapshot: Snapshot, cohort: Cohort, policy: Policy): SQL {
  return sql`select * from ${outcomes} where ${since(snapshot, cohort, policy)} and class is not null
    order by occurred_at desc, work_item desc limit ${WINDOW_OUTCOMES}`;
}

/** Keeps, for each outcome behind a number, the attempt that gives it its class. */
export async function countedAttempts(
  snapshot: Snapshot,
  cohort: Cohort | undefined,
  { outcome = "included", verdict, span }: Filters,
): Promise<SQL> {
  const counts = and(countsAs(outcome), equals(sql`verdict`, verdict));
  if (!cohort || !span) {
    return sql`(select true from ${outcomes} where id = attempts.outcome_id and attempt_id = attempts.id
      and ${validAt(outcomes, snapshot)} and ${counts})`;
  }
  const { policy } = await policyAt(snapshot, cohort.project);
  const windowed =
    outcome === "excluded"
      ? sql`select * from ${outcomes} where ${since(snapshot, cohort, policy)}`
      : windowQuery(snapshot, cohort, policy);
  return sql`occurred_at >= ${windowStart(cohort, policy, snapshot.asOf)}
    and id = any(array(select attempt_id from (${windowed}) counted where ${counts}))`;
}

function countsAs(outcome: NonNullable<Filters["outcome"]>): SQL {
  if (outcome === "included") return sql`class is not null`;
  if (outcome === "excluded") return sql`class is null`;
  return MEASURES.includes(outcome as Measure) ? sql`measures ? ${outcome}` : sql`class = ${outcome}`;
}

function since(snapshot: Snapshot, cohort: Cohort, policy: Policy): SQL {
  return sql`cohort_id = ${cohort.id} and ${validAt(outcomes, snapshot)}
    and occurred_at between ${windowStart(cohort, policy, snapshot.asOf)} and ${snapshot.watermark}`;
}
