// Counts outcomes between any two instants: whole days from their stored sums, and the hours left over from the rows.

import { sql } from "drizzle-orm";
import { days, type Figures, type Outcome, outcomes } from "@/db/schema/reliability";
import { textArray } from "@/server/ledger/sql";
import { type View, validAt, versionAt } from "@/server/ledger/state";
import { distinct, groupBy } from "@/server/lib/collections";
import { DAY, type Micros } from "@/server/lib/time";
import { addFigures, dayId, figuresOf, type Owner } from "@/server/rules/reliability/figures";
import type { Span } from "./period";

/** What these owners' outcomes add up to, in a span whose ends are among those that were loaded. */
export type Counter<Each> = (owners: Each[], span: Span) => Figures;

type Day = { place: number; id: string; figures: Figures };
type Like = Pick<Outcome, "class" | "verdict" | "measures" | "costUsd">;
type Edge = Like & { place: number; cut: number; count: number; totalUsd: number | null };

/** The owners are all cohorts, or all projects. */
export async function loadCounter<Each extends Owner>(
  view: View,
  owners: Each[],
  spans: Span[],
): Promise<Counter<Each>> {
  const cuts = distinct(spans.flatMap(({ from, to }) => [from, to]));
  // Nothing has happened after the watermark, so the rest of its day needs no counting.
  const midnight = (cut: Micros): Micros => DAY * (cut > view.watermark ? Math.ceil : Math.round)(cut / DAY);
  const midnights = cuts.map(midnight);
  const stored = await loadDays(view, owners, Math.min(...midnights), Math.max(...midnights));
  const between = await loadEdges(view, owners, cuts, midnights);
  const [daysOf, edgesOf] = [
    groupBy(stored, ({ place }) => owners[place]),
    groupBy(between, ({ place }) => owners[place]),
  ];

  return (counted, { from, to }) => {
    let sum: Figures = {};
    for (const owner of counted) {
      const [first, end] = [dayId(owner, midnight(from)), dayId(owner, midnight(to))];
      for (const { id, figures } of daysOf.get(owner) ?? [])
        if (id >= first && id < end) sum = addFigures(sum, figures);
      for (const edge of edgesOf.get(owner) ?? []) {
        const cut = cuts[edge.cut] ?? 0;
        const sign = Math.sign(cut - midnight(cut)) * (Number(cut === to) - Number(cut === from));
        sum = addFigures(sum, figuresOf(edge), sign * edge.count);
        sum = addFigures(sum, { costUsd: edge.totalUsd ?? 0 }, sign);
      }
    }
    return sum;
  };
}

function loadDays(view: View, owners: Owner[], from: Micros, to: Micros): Promise<Day[]> {
  const [firsts, ends] = [from, to].map((time) => textArray(owners.map((owner) => dayId(owner, time))));
  // The offset keeps the planner to one range of the index for each owner.
  return view.tx.execute<Day>(sql`
    select (owner.place - 1)::int as place, found.id, found.figures
    from unnest(${firsts}, ${ends}) with ordinality owner(first, last, place),
      lateral (select id from ${days} where valid_to is null and id >= owner.first and id < owner.last offset 0) known,
      lateral (${versionAt(view, days, sql`known.id`)}) found`);
}

/** The outcomes between each cut and its midnight, like with like. A known cost is 0 here, and their sum is apart. */
function loadEdges(view: View, owners: Owner[], cuts: Micros[], midnights: Micros[]): Promise<Edge[]> {
  const column = owners[0]?.cohortId ? outcomes.cohortId : outcomes.project;
  return view.tx.execute<Edge>(sql`
    select (owner.place - 1)::int as place, (edge.place - 1)::int as cut, found.*
    from unnest(${textArray(owners.map(({ project, cohortId }) => cohortId ?? project))}) with ordinality owner(key, place),
      unnest(${sql.param(cuts)}::bigint[], ${sql.param(midnights)}::bigint[]) with ordinality edge(cut, midnight, place),
      lateral (
        select class, verdict, measures, cost_usd * 0 as "costUsd", count(*)::int, sum(cost_usd::numeric)::float8 as "totalUsd"
        from ${outcomes}
        where ${column} = owner.key and verdict is not null and ${validAt(outcomes, view)}
          and occurred_at >= least(cut, midnight) and occurred_at < greatest(cut, midnight)
        group by 1, 2, 3, 4) found
    where cut <> midnight and least(cut, midnight) <= ${view.watermark}`);
}
