import { ApiError, type Client } from "@/client";
import { ids } from "@/server/contract/ids";
import type { GoalItem } from "@/server/contract/replies/proofs";

/** For a read that only informs a command: the thing may not exist yet, and an agent's token reads nothing. */
export async function unlessUnseen<Reply>(reading: Promise<Reply> | undefined): Promise<Reply | undefined> {
  try {
    return await reading;
  } catch (error) {
    if (error instanceof ApiError && ["not_found", "forbidden"].includes(error.code)) return undefined;
    throw error;
  }
}

export async function knownGoal(
  client: Client | undefined,
  project: string,
  key: string,
): Promise<GoalItem | undefined> {
  return (await unlessUnseen(client?.get("proofs", ids.goal(project, key))))?.item;
}

/** Whether any version of the goal has passed or failed. Where that cannot be read, it is taken to have. */
export async function hasEverRun(client: Client, project: string, key: string): Promise<boolean> {
  const goal = await unlessUnseen(client.get("proofs", ids.goal(project, key)));
  if (!goal || goal.item.streak.result) return true;
  return goal.item.runs.some(({ result }) => result === "passed" || result === "failed");
}
