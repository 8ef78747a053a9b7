import { sql } from "drizzle-orm";
import type { Queries } from "./database";
import { afterQuestions } from "./right-of-way";

const SMALL_PAGES = 8;

/**
 * Without statistics the planner takes every partial index for tiny, and reads it whole for each batch of a first
 * import. Autovacuum and the upkeep would come up to a minute later.
 */
export async function gatherFirstStatistics(queries: Queries): Promise<void> {
  const grown = await queries.execute<{ name: string }>(sql`
    select relname as name from pg_class where relnamespace = 'public'::regnamespace and relkind = 'r'
      and relpages < ${SMALL_PAGES} and pg_relation_size(oid) / 8192 >= ${SMALL_PAGES}`);
  for (const { name } of grown) {
    await afterQuestions();
    await queries.execute(sql`analyze (skip_locked) ${sql.identifier(name)}`);
  }
}
