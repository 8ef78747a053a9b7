import { type SQL, sql } from "drizzle-orm";
import { entries } from "@/db/schema/ledger";
import { outcomes } from "@/db/schema/reliability";
import { attempts } from "@/db/schema/verification";
import type { Both, TrialReply } from "@/server/contract/replies/policies";
import { shortKey } from "@/server/contract/wording";
import { rowsAt, type View, validAt } from "@/server/ledger/state";
import { byId, distinct } from "@/server/lib/collections";
import { formatTime, type Micros } from "@/server/lib/time";
import { PUSHING_LEVEL } from "@/server/rules/autonomy/bars";
import { isTry } from "@/server/rules/reliability/outcome";
import type { Career } from "./replay";

const FAILURES_SHOWN = 100;

/** A time in which neither of a cohort's two levels moved. What was made at its very end led to the move, and is inside. */
export type Spell = Both & { cohort: string; after: Micros; until: Micros | null };

export function listSpells(cohort: string, actual: Career, tried: Career): Spell[] {
  const starts = distinct([...actual.moves, ...tried.moves].map(({ at }) => at)).sort((a, b) => a - b);
  const levelAt = ({ moves }: Career, time: Micros): number =>
    moves.findLast(({ at }) => at <= time)?.level ?? 0;
  return starts.map((after, index) => ({
    cohort,
    after,
    until: starts[index + 1] ?? null,
    actual: levelAt(actual, after),
    tried: levelAt(tried, after),
  }));
}

/** The changes and the recorded requests that needed a person. */
export async function countApprovals(
  view: View,
  spells: Spell[],
): Promise<Record<"changes" | "requests", Both>> {
  const [changes] = await view.tx.execute<Both>(sql`
    select count(*) filter (where actual <= 1)::int as actual, count(*) filter (where tried <= 1)::int as tried
    from ${madeIn(
      view,
      spells.filter(({ actual, tried }) => Math.min(actual, tried) <= 1),
      sql`class is not null`,
    )}`);
  const [requests] = await view.tx.execute<Both>(sql`
    select count(*) filter (where level > actual)::int as actual, count(*) filter (where level > tried)::int as tried
    from ${asRows(view, spells)}, lateral (
      select (body->'level')::int as level from ${entries}
      where subject = spell.cohort and position > spell.after and position <= spell.until
        and type = 'admission' and body->>'decision' <> 'deny' offset 0) asked`);
  const none = { actual: 0, tried: 0 };
  return { changes: { ...none, ...changes }, requests: { ...none, ...requests } };
}

export async function findFailures(view: View, spells: Spell[]): Promise<TrialReply["failures"]> {
  const high = spells.filter(({ actual, tried }) => Math.max(actual, tried) >= PUSHING_LEVEL);
  const failed = madeIn(view, high, sql`class = 'failed'`);
  const [counts] = await view.tx.execute<Both>(sql`
    select count(*) filter (where actual >= ${PUSHING_LEVEL})::int as actual,
      count(*) filter (where tried >= ${PUSHING_LEVEL})::int as tried from ${failed}`);
  const shown = await view.tx.execute<Both & { id: string }>(sql`
    select attempt_id as id, actual, tried from ${failed} where tried >= ${PUSHING_LEVEL}
    order by actual >= ${PUSHING_LEVEL}, occurred_at desc, attempt_id limit ${FAILURES_SHOWN}`);
  const found = byId(
    await rowsAt(
      view,
      attempts,
      shown.map(({ id }) => id),
    ),
  );
  const items = shown.flatMap(({ id, actual, tried }) => {
    const attempt = found.get(id);
    if (!isTry(attempt)) return [];
    const { key, cohortId, report, occurredAt } = attempt;
    return {
      id,
      title: report.title ?? shortKey(key),
      cohortId,
      cohort: report.cohort,
      at: formatTime(occurredAt),
      actual,
      tried,
    };
  });
  return { actual: counts?.actual ?? 0, tried: counts?.tried ?? 0, items };
}

function madeIn(view: View, spells: Spell[], which: SQL): SQL {
  return sql`${asRows(view, spells)}, lateral (
    select attempt_id, occurred_at from ${outcomes}
    where cohort_id = spell.cohort and occurred_at > spell.after and occurred_at <= spell.until
      and ${validAt(outcomes, view)} and ${which} offset 0) made`;
}

function asRows({ watermark }: View, spells: Spell[]): SQL {
  const closed = spells.map((spell) => ({ ...spell, until: spell.until ?? watermark }));
  return sql`jsonb_to_recordset(${JSON.stringify(closed)}::jsonb)
    spell(cohort text, after bigint, until bigint, actual int, tried int)`;
}
