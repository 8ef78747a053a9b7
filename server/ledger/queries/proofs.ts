import { sql } from "drizzle-orm";
import { type Goal, proofs } from "@/db/schema/proofs";
import { stateRows, type View } from "@/server/ledger/state";

/** Whether any version of the goal has passed or failed, on any branch. */
export async function hasEverRun(view: View, goal: Goal): Promise<boolean> {
  if (goal.standing.streak) return true;
  const query = sql`select * from ${proofs}
    where goal_id = ${goal.id} and valid_to is null and not retracted and result in ('passed', 'failed') limit 1`;
  return (await stateRows(view, proofs, query)).length > 0;
}
