import { sql } from "drizzle-orm";
import { type Attempt, attempts } from "@/db/schema/verification";
import { textArray } from "@/server/ledger/sql";
import { stateRows, type View, validAt } from "@/server/ledger/state";

export function attemptsNaming(view: View, project: string, commitKeys: string[]): Promise<Attempt[]> {
  if (commitKeys.length === 0) return Promise.resolve([]);
  const query = sql`select * from ${attempts} where commit_keys is not null and commit_keys && ${textArray(commitKeys)}
    and project = ${project} and ${validAt(attempts, view)}`;
  return stateRows(view, attempts, query);
}
