import { sql } from "drizzle-orm";
import { cohorts } from "@/db/schema/reliability";
import { AGENT_COHORTS_MAX } from "@/server/contract/limits";
import { Problem } from "@/server/contract/problem";
import { sameAgent } from "@/server/contract/spellings";
import { textArray } from "@/server/ledger/sql";
import type { Scope } from "@/server/ledger/state";
import { distinct } from "@/server/lib/collections";
import { isRetired, RETIREMENT_AGE } from "@/server/rules/reliability/window";
import type { Step } from "@/server/rules/step";

/** Counts the agent's cohorts that are not retired. */
export async function countCohorts(
  { tx, project, watermark }: Scope,
  agent: string,
  except: string[] = [],
): Promise<number> {
  const spellings = await tx.execute<{ agent: string; count: number }>(sql`
    select dimensions->>'agent' as agent, count(*)::int from ${cohorts}
    where project = ${project} and valid_to is null and active_at >= ${watermark - RETIREMENT_AGE}
      and id <> all(${textArray(except)}) group by 1`);
  return spellings.reduce((sum, each) => sum + (sameAgent(each.agent, agent) ? each.count : 0), 0);
}

/** Runs after the stages, since a finished task makes a cohort as an attempt does. */
export async function refuseTooManyCohorts(scope: Scope, done: Step): Promise<void> {
  const made = new Set(done.changed("cohorts").flatMap(({ before, after }) => (before ? [] : after.id)));
  const firstTries = done
    .changedRows("attempts")
    .filter(({ cohortId, report }) => report?.byAgent && made.has(cohortId ?? ""));
  for (const agent of distinct(firstTries.map(({ report }) => report?.cohort.agent))) {
    // A plan has not stored the cohorts that it changed.
    const changed = done
      .changedRows("cohorts")
      .filter(({ dimensions }) => sameAgent(dimensions.agent, agent));
    const others = await countCohorts(
      scope,
      agent,
      changed.map(({ id }) => id),
    );
    if (others + changed.filter((cohort) => !isRetired(cohort, done.now)).length <= AGENT_COHORTS_MAX)
      continue;
    throw new Problem(
      "limit_exceeded",
      `The agent "${agent}" would have more than the ${AGENT_COHORTS_MAX} cohorts that its token may make. Keep what differs from run to run out of the cohort. One that is idle for 30 days stops counting.`,
      { field: "cohort" },
    );
  }
}
