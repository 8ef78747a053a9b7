// What the database alone needs for a commit's rows: they are copied into tables of the same shape, with every index.

import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { toSnakeCase } from "drizzle-orm/casing";
import postgres from "postgres";
import { STATE_TABLES } from "@/db/state-tables";
import { timeMs } from "./timing";

const TABLES = ["entries", ...Object.keys(STATE_TABLES).map(toSnakeCase)];

/** By table, the rows that a commit added, as `COPY` gives them. */
export type Copied = [table: string, rows: Buffer][];

export async function copyOut(url: string, position: number): Promise<Copied> {
  const sql = postgres(url, { max: 1 });
  const copied: Copied = [];
  for (const table of TABLES) {
    const added = `select * from ${table} where ${table === "entries" ? "position" : "valid_from"} = ${position}`;
    copied.push([table, await buffer(await sql.unsafe(`copy (${added}) to stdout`).readable())]);
  }
  await sql.end();
  return copied.filter(([, rows]) => rows.length > 0);
}

/** As one transaction. Gives the time that it took. */
export async function copyIn(url: string, copied: Copied): Promise<number> {
  const sql = postgres(url, { max: 1 });
  await sql`select from head`;
  const took = await timeMs(() =>
    sql.begin(async (tx) => {
      for (const [table, rows] of copied)
        await pipeline(Readable.from([rows]), await tx.unsafe(`copy ${table} from stdin`).writable());
    }),
  );
  await sql.end();
  return took;
}
