import { sql } from "drizzle-orm";
import type { Row } from "@/db/columns";
import { textArray } from "@/server/ledger/sql";
import { decodeState, rowsAt, type StateTable, versionAt } from "@/server/ledger/state";
import { groupBy } from "@/server/lib/collections";
import type { Held, Snapshot } from "@/server/reporting/snapshot";

type Version = Held["versions"][number];

/**
 * Every subject of some projects, for the tables that each page needs whole. Only a rebuild changes a committed
 * version, so each is fetched once. The database is asked every time which ones differ, and nothing here can be stale.
 * The rows are shared between requests: never change one.
 */
export async function loadSubjects<Table extends StateTable>(
  snapshot: Snapshot,
  table: Table,
  keys: string[],
): Promise<Row<Table>[]> {
  const { tx, watermark, memory, authorized } = snapshot;
  const known = memory.subjects.get(table) ?? new Map<string, Held>();
  memory.subjects.set(table, known);
  const bases = authorized
    .filter(({ key }) => keys.includes(key))
    .map(({ key, rebuiltAt }) => {
      const held = known.get(key);
      return { key, ...(held?.rebuiltAt === rebuiltAt ? held : { rebuiltAt, position: 0, versions: [] }) };
    });

  const current = sql`project = base.key and valid_to is null`;
  const found = await tx.execute(sql`
    select found.* from unnest(
      ${textArray(bases.map(({ key }) => key))}, ${sql.param(bases.map(({ position }) => position))}::bigint[]
    ) base(key, position), lateral (
      select * from ${table} where ${current} and valid_from > base.position and valid_from <= ${watermark}
      union all
      select past.* from (select id from ${table} where ${current} and valid_from > ${watermark}) changed,
        lateral (${versionAt(snapshot, table, sql`changed.id`)}) past
      where past.valid_from > base.position or past.valid_to <= base.position) found`);
  const differing = groupBy(found, ({ project }) => project);
  const fetchedIds = new Set(found.map(({ id }) => id));
  // Another request may have remembered versions that this snapshot cannot see.
  const unseen = bases.flatMap(({ versions }) =>
    versions.filter(({ validFrom, row }) => validFrom > watermark && !fetchedIds.has(row.id)),
  );
  const earlier = await rowsAt(
    snapshot,
    table,
    unseen.map(({ row }) => row.id),
  );

  return earlier.concat(
    ...bases.map(({ key, rebuiltAt, position, versions: before }) => {
      const raw = differing.get(key) ?? [];
      const fetched = decodeState(table, raw).map(
        (row, index) => ({ validFrom: Number(raw[index]?.valid_from), row }) as Version,
      );
      const kept = before.filter(({ validFrom, row }) => validFrom <= watermark && !fetchedIds.has(row.id));
      const versions = [...kept, ...fetched];
      // Not the watermark, which may lie past a commit that is still in flight.
      const reached = fetched.reduce((last, { validFrom }) => Math.max(last, validFrom), 0);
      if (reached > position) known.set(key, { rebuiltAt, position: reached, versions });
      return versions.map(({ row }) => row as Row<Table>);
    }),
  );
}
