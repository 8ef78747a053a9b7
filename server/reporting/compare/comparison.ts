import assert from "node:assert/strict";
import { sql } from "drizzle-orm";
import { type Cohort, cohorts, outcomes } from "@/db/schema/reliability";
import { invalid } from "@/server/contract/parse";
import { Problem } from "@/server/contract/problem";
import { explain } from "@/server/contract/reasons";
import { DIMENSIONS } from "@/server/contract/records/attempt";
import type { CohortItem } from "@/server/contract/replies/cohorts";
import type { ComparisonReply, Pair, Side } from "@/server/contract/replies/comparison";
import type { ComparisonQuery, Span } from "@/server/contract/requests/inquiries";
import { rowAt, validAt } from "@/server/ledger/state";
import { byId } from "@/server/lib/collections";
import { assess, cohortItems, projectStates } from "@/server/reporting/autonomy/item";
import { windowQuery } from "@/server/reporting/autonomy/outcomes";
import { loadSubjects } from "@/server/reporting/paging/subject-cache";
import { type Snapshot, visible } from "@/server/reporting/snapshot";
import { describeSnapshot } from "@/server/reporting/status";
import { contrast } from "@/server/rules/reliability/difference";
import { pairModels } from "./pairing";

const SHOWN_MAX = 50;

type Entrant = { cohort: Cohort; item: CohortItem };

/** Each rate is one cohort's. Two models give several pairs, and nothing is added up across them. */
export async function selectComparison(snapshot: Snapshot, query: ComparisonQuery): Promise<ComparisonReply> {
  if (query.a === query.b) throw invalid(`b is the same ${query.by} as a; choose another`, "b");
  const [ofA, ofB] = [await loadCohorts(snapshot, query, "a"), await loadCohorts(snapshot, query, "b")];
  const all = query.by === "model" ? pairModels(ofA, ofB) : { pairs: [[...ofA, ...ofB]], unpaired: [] };
  const [pairs, unpaired] = [all.pairs.slice(0, SHOWN_MAX), all.unpaired.slice(0, SHOWN_MAX)];
  const items = byId(await cohortItems(snapshot, await assess(snapshot, [...pairs.flat(), ...unpaired])));
  const entrant = (cohort: Cohort | undefined): Entrant => {
    const item = items.get(cohort?.id ?? "");
    assert(cohort && item, "a cohort without a level");
    return { cohort, item };
  };
  const compared: Pair[] = [];
  for (const [a, b] of pairs) compared.push(await loadPair(snapshot, entrant(a), entrant(b), query.over));
  return {
    snapshot: await describeSnapshot(snapshot),
    items: compared,
    unpaired: unpaired.map((cohort) => entrant(cohort).item),
    omitted: all.pairs.length - pairs.length + all.unpaired.length - unpaired.length,
  };
}

async function loadCohorts(snapshot: Snapshot, query: ComparisonQuery, field: "a" | "b"): Promise<Cohort[]> {
  const name = query[field];
  const found =
    query.by === "model"
      ? (await loadSubjects(snapshot, cohorts, snapshot.projects)).filter(
          ({ dimensions }) => dimensions.model === name,
        )
      : [visible(snapshot, await rowAt(snapshot, cohorts, name)) ?? []].flat();
  if (found.length > 0) return found;
  throw new Problem("not_found", `There is no ${query.by} "${name}" in this scope at this time.`, { field });
}

async function loadPair(snapshot: Snapshot, a: Entrant, b: Entrant, asked: Span | undefined): Promise<Pair> {
  const minDecided = Math.max(a.item.minDecided, b.item.minDecided);
  const enough = (span: Span): boolean =>
    [a, b].every(({ item }) => item[span].passed + item[span].failed >= minDecided);
  const old = [a, b].some(({ item }) => item.window.included === 0);
  const span = asked ?? (old || (!enough("window") && enough("allTime")) ? "allTime" : "window");
  const { reason, ...verdict } = contrast(a.item[span], b.item[span], minDecided);
  return {
    a: await loadSide(snapshot, a, span),
    b: await loadSide(snapshot, b, span),
    span,
    differsIn: [
      ...(a.item.project === b.item.project ? [] : (["project"] as const)),
      ...DIMENSIONS.filter((name) => a.item.cohort[name] !== b.item.cohort[name]),
    ],
    ...verdict,
    reason: explain(reason),
  };
}

async function loadSide(snapshot: Snapshot, { cohort, item }: Entrant, span: Span): Promise<Side> {
  const counted =
    span === "window"
      ? windowQuery(snapshot, cohort, (await projectStates(snapshot))(cohort.project).policy)
      : sql`select * from ${outcomes} where cohort_id = ${cohort.id} and class is not null and ${validAt(outcomes, snapshot)}`;
  // A failure is paid for too. Summed as numeric, so that the order of rows cannot change the last digit.
  const [cost] = await snapshot.tx.execute<Side["cost"]>(sql`
    select (sum(cost_usd::numeric) / nullif(count(cost_usd) filter (where class = 'passed'), 0))::float8 as "perPassedUsd",
      count(cost_usd)::int as known, (count(*) - count(cost_usd))::int as unknown
    from (${counted}) counted`);
  assert(cost, "an aggregate without a row");
  return { cohort: item, rate: item[span], cost: { ...cost } };
}
