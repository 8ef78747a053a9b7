import { sql } from "drizzle-orm";
import { levels } from "@/db/schema/autonomy";
import { entries } from "@/db/schema/ledger";
import { findings } from "@/db/schema/sentinel";
import { invalid } from "@/server/contract/parse";
import { describePolicyChange } from "@/server/contract/policy";
import { explain } from "@/server/contract/reasons";
import {
  type Change,
  type ChangesReply,
  DIRECTIONS,
  type Direction,
} from "@/server/contract/replies/changes";
import { textArray } from "@/server/ledger/sql";
import { heldAt, rowsAt, stateRows } from "@/server/ledger/state";
import { groupBy, sortBy } from "@/server/lib/collections";
import { formatTime, type Micros } from "@/server/lib/time";
import { earlier } from "@/server/reporting/earlier";
import type { Snapshot } from "@/server/reporting/snapshot";
import { describeSnapshot } from "@/server/reporting/status";
import { findingReading, loadReadings, REVOKED_RANK, type Reading } from "./readings";

const SHOWN_MAX = 100;
// Counting is the only part whose cost follows the ledger's growth.
const COUNTED_MAX = 10_000;

type Move = Reading & { direction: Direction; before: string | null };
type Readings = Map<string, Reading>;

/** The differences between an earlier instant and the snapshot, with the setbacks that neither end shows. */
export async function selectChanges(snapshot: Snapshot, since: Micros): Promise<ChangesReply> {
  if (since > snapshot.asOf) throw invalid("since is after the instant shown; give an earlier one", "since");
  const before = keyed(await loadReadings(earlier(snapshot, since)));
  const present = keyed(await loadReadings(snapshot));
  const closed = await rowsAt(
    snapshot,
    findings,
    [...before.keys()].filter((id) => !present.has(id)),
  );
  const after = [...present.values(), ...closed.map((finding) => findingReading(finding, snapshot.asOf))];
  const moves = withoutEchoes([
    ...after.flatMap((reading) => findMove(before.get(reading.subject.id), reading) ?? []),
    ...(await passingFindings(snapshot, since, before)),
    ...(await hiddenSetbacks(snapshot, since, before, present)),
  ]);
  const groups = groupBy(
    sortBy(moves, ({ rank, title, subject }) => [rank, title, subject.id]),
    ({ direction }) => direction,
  );
  return {
    snapshot: await describeSnapshot(snapshot),
    since: formatTime(since),
    items: DIRECTIONS.flatMap((direction) => groups.get(direction)?.slice(0, SHOWN_MAX) ?? []).map(toChange),
    totals: Object.fromEntries(
      DIRECTIONS.map((direction) => [direction, groups.get(direction)?.length ?? 0]),
    ) as ChangesReply["totals"],
    ...(await arrivals(snapshot, since)),
  };
}

function keyed(readings: Reading[]): Readings {
  return new Map(readings.map((reading) => [reading.subject.id, reading]));
}

function findMove(before: Reading | undefined, after: Reading): Move | null {
  if (before?.openedAt && after.openedAt && after.openedAt > before.openedAt)
    return { ...after, direction: "worse", before: before.label, label: `${after.status}, opened again` };
  if (before?.label === after.label) return null;
  const worse = after.rank < (before?.rank ?? 0);
  // Trouble that turns into a lesser trouble, or into not knowing, is no recovery.
  const better = before && after.rank > Math.max(before.rank, 0) && !after.isSetAside;
  return {
    ...after,
    ...(before?.policy &&
      after.policy && {
        detail: describePolicyChange(before.policy, after.policy) || null,
      }),
    direction: worse ? "worse" : better ? "better" : "other",
    before: before?.label ?? null,
  };
}

/** A failing goal and the finding that says so are one change. */
function withoutEchoes(moves: Move[]): Move[] {
  const told = new Set(
    moves
      .filter(({ subject, direction }) => subject.kind !== "cohort" && direction !== "other")
      .map(({ subject, direction }) => subject.id + direction),
  );
  return moves.filter(({ about, direction }) => !about || !told.has(about + direction));
}

function toChange({ direction, subject, project, status, title, detail, before, label }: Move): Change {
  return { direction, subject, project, status, title, detail, before, after: label };
}

async function passingFindings(snapshot: Snapshot, since: Micros, before: Readings): Promise<Move[]> {
  const passed = sql`opened_at > ${since} and state = 'resolved'`;
  const query = sql`select * from ${heldAt(snapshot, findings, snapshot.projects, passed)}`;
  return (await stateRows(snapshot, findings, query))
    .filter(({ id }) => !before.has(id))
    .map((finding) => {
      const { status, rank } = findingReading({ ...finding, state: "active" }, snapshot.asOf);
      const ended = findingReading(finding, snapshot.asOf);
      return { ...ended, rank, direction: ended.isSetAside ? "other" : "passing", before: status };
    });
}

/** Revokes and demotions that have been made good since, or that hide behind an earlier revoke. */
async function hiddenSetbacks(
  snapshot: Snapshot,
  since: Micros,
  before: Readings,
  present: Readings,
): Promise<Move[]> {
  const cohorts = [...present.values()].filter(({ subject }) => subject.kind === "cohort");
  const query = sql`select setback.* from unnest(${textArray(cohorts.map(({ subject }) => subject.id))}) cohort(id), lateral (
    select * from ${levels} where id = cohort.id and valid_from > ${since} and valid_from <= ${snapshot.watermark}
      and changed_at > ${since} and decision->>'kind' in ('revoke', 'demote')
    order by decision->'revoked' = 'null', decision->'level', valid_from limit 1) setback`;
  return (await stateRows(snapshot, levels, query)).flatMap(({ id, decision }): Move[] => {
    const now = present.get(id);
    const rank = decision.revoked ? REVOKED_RANK : 1 + decision.level;
    if (now?.rank === REVOKED_RANK && before.get(id)?.rank === REVOKED_RANK)
      return [{ ...now, direction: "worse", before: now.label, label: "revoked again" }];
    if (!now || now.rank <= rank) return [];
    const why = decision.revoked?.code ?? decision.reasons[0];
    const low = decision.revoked ? "revoked" : `demoted to level ${decision.level}`;
    return [{ ...now, rank, detail: why ? explain(why).text : null, direction: "passing", before: low }];
  });
}

async function arrivals(
  { tx, ledgers, watermark }: Snapshot,
  since: Micros,
): Promise<Pick<ChangesReply, "arrived" | "arrivedCapped">> {
  const rows = await tx.execute<{ type: string; count: number }>(sql`
    select type, count(*)::int from (
      select latest.* from unnest(${textArray(ledgers)}) ledger(key), lateral (
        select type, position, seq, project from ${entries}
        where project = ledger.key and position > ${since} and position <= ${watermark}
        order by position desc, seq desc limit ${COUNTED_MAX}) latest
      order by position desc, seq desc, project limit ${COUNTED_MAX}) counted
    group by type order by type`);
  return {
    arrived: Object.fromEntries(rows.map(({ type, count }) => [type, count])),
    arrivedCapped: rows.reduce((sum, { count }) => sum + count, 0) === COUNTED_MAX,
  };
}
