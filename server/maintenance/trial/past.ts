// Reads a project's past as the autonomy stage saw it. No stage before that one looks at the policy, so the rows
// that they stored are what they would give again, at a small part of the cost.

import { type SQL, sql } from "drizzle-orm";
import type { Database } from "@/db/database";
import { entries } from "@/db/schema/ledger";
import { cohorts, spending } from "@/db/schema/reliability";
import { findings } from "@/db/schema/sentinel";
import { type Rows, STATE_TABLES } from "@/db/state-tables";
import { readLive } from "@/server/ledger/clock";
import { loadEntries, selectEntries } from "@/server/ledger/history";
import { among, STATEMENT_ROWS, type Stored, textArray } from "@/server/ledger/sql";
import { decodeState, type View } from "@/server/ledger/state";
import { distinct, groupBy } from "@/server/lib/collections";
import type { Micros } from "@/server/lib/time";
import { type Entry, type EntryType, isByRules } from "@/server/rules/entry";

export const READ_TABLES = ["cohorts", "findings", "spending"] as const;
type ReadTable = (typeof READ_TABLES)[number];

const READ_TYPES: EntryType[] = ["autonomy.decided", "autonomy.capped", "autonomy.uncapped"];

export type PastCommit = {
  position: Micros;
  rows: { [Name in ReadTable]: Rows[Name][] };
  entries: Entry[];
  isSweep: boolean;
};

type StoredCommit = Omit<PastCommit, "rows"> & { stored: Record<ReadTable, Stored[]> };

/** A version of a row, or an entry. */
type Pointer = { source: ReadTable | "entries"; id: string; at: Micros };
type Extent = { project: string; watermark: Micros; withSpending: boolean };

/** The commits that bear on a level, in order. */
export async function* streamPast(db: Database, extent: Extent): AsyncGenerator<PastCommit> {
  const pointers = await readLive(db, (view) => listPointers(view, extent));
  let start = 0;
  const loadNext = (): Promise<StoredCommit[]> => {
    let end = start + STATEMENT_ROWS;
    while (pointers[end] && pointers[end]?.at === pointers[end - 1]?.at) end++;
    const batch = pointers.slice(start, end);
    start = end;
    // Each is a transaction of its own, since on the embedded database every request waits for one.
    return batch.length > 0
      ? readLive(db, (view) => loadCommits(view, extent.project, batch))
      : Promise.resolve([]);
  };
  for (let commits = await loadNext(); commits.length > 0; ) {
    // The database reads on while these are decided.
    const next = loadNext();
    next.catch(() => undefined);
    // Unpacked one at a time, most rows are garbage before the collector has to move them.
    for (const { stored, ...commit } of commits)
      yield {
        ...commit,
        rows: {
          cohorts: decodeState(cohorts, stored.cohorts),
          findings: decodeState(findings, stored.findings),
          spending: decodeState(spending, stored.spending),
        },
      };
    commits = await next;
  }
}

async function listPointers({ tx }: View, { project, watermark, withSpending }: Extent): Promise<Pointer[]> {
  const versions = (source: ReadTable, having: SQL = sql`true`): SQL => sql`
    select ${source} as source, subject.id, unnest(found.positions) as at
    from (select id from ${STATE_TABLES[source]} where project = ${project} and valid_to is null) subject, lateral (
      select array_agg(valid_from) as positions from ${STATE_TABLES[source]}
      where id = subject.id and valid_from <= ${watermark} having ${having}) found`;
  const parts = [
    versions("cohorts"),
    versions("findings", sql`bool_or(cover is not null)`),
    ...(withSpending ? [versions("spending")] : []),
    sql`select 'entries', id, position from ${entries}
      where project = ${project} and ${among(entries.type, READ_TYPES)} and position <= ${watermark}`,
  ];
  return tx.execute<Pointer>(
    sql`select source, id, at::float8 from (${sql.join(parts, sql` union all `)}) found order by at`,
  );
}

async function loadCommits({ tx }: View, project: string, batch: Pointer[]): Promise<StoredCommit[]> {
  const wanted = groupBy(batch, ({ source }) => source);
  const commits = new Map(
    distinct(batch.map(({ at }) => at)).map((position): [Micros, StoredCommit] => [
      position,
      { position, stored: { cohorts: [], findings: [], spending: [] }, entries: [], isSweep: false },
    ]),
  );
  for (const source of READ_TABLES) {
    const [table, own] = [STATE_TABLES[source], wanted.get(source)];
    if (!own) continue;
    const found = await tx.execute(sql`select found.*
      from unnest(${textArray(own.map(({ id }) => id))}, ${sql.param(own.map(({ at }) => at))}::bigint[]) wanted(id, at),
        lateral (select * from ${table} where id = wanted.id and valid_from = wanted.at limit 1) found`);
    for (const row of found) commits.get(Number(row.valid_from))?.stored[source].push(row);
  }
  for (const entry of await loadEntries(tx, wanted.get("entries")?.map(({ id }) => id) ?? []))
    commits.get(entry.position)?.entries.push(entry);

  // A sweep changes no cohort, and is the only commit that begins with a decision of the rules.
  const quiet = [...commits.values()].flatMap(({ position, stored }) =>
    stored.cohorts.length > 0 ? [] : position,
  );
  const firsts = await selectEntries(
    tx,
    sql`select first.* from unnest(${sql.param(quiet)}::bigint[]) quiet(at), lateral (
      select * from ${entries} where project = ${project} and position = quiet.at order by position, seq limit 1) first`,
  );
  for (const first of firsts)
    Object.assign(commits.get(first.position) ?? {}, {
      isSweep: isByRules(first) && /^(finding|autonomy)\./.test(first.type),
    });
  return [...commits.values()];
}
