import { eq } from "drizzle-orm";
import type { Database } from "@/db/database";
import { projects } from "@/db/schema/access";
import { commitInTurn } from "@/server/ledger/commit";
import { expirePayloads } from "./retention";
import { settleTime } from "./settle";

/** Lets the Sentinel and the engine see what time has changed in one project. */
export function sweepProject(db: Database, project: string): Promise<void> {
  return commitInTurn(db, async (open) => {
    await settleTime(open, project);
    await expirePayloads(open, project);
    await open.tx.update(projects).set({ sweptAt: open.watermark }).where(eq(projects.key, project));
  });
}
