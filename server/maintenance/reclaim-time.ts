import { gt } from "drizzle-orm";
import type { Database } from "@/db/database";
import { projects } from "@/db/schema/access";
import { folders, repositories } from "@/db/schema/jobs";
import { head } from "@/db/schema/ledger";
import { readHead } from "@/server/ledger/clock";
import { commit } from "@/server/ledger/commit";
import { loadWatermark } from "@/server/ledger/history";
import { LEAP_MIN } from "@/server/ledger/leaps";
import { INSTANCE } from "@/server/rules/entry";

/**
 * A commit that recorded nothing may have taken the ledger's time ahead with a wrong clock.
 * That is undone, as far back as the last entry.
 */
export async function reclaimTime(db: Database): Promise<void> {
  // A commit takes the ledger's time to the present, and an empty ledger could then not be given the sample's past.
  const before = await readHead(db);
  if (before.position < before.believed + LEAP_MIN) return;
  await commit(db, async ({ tx, watermark, clock }) => {
    // Another process may have started at the same time.
    if (watermark < clock.believed + LEAP_MIN) return;
    const keys = (await tx.select({ key: projects.key }).from(projects)).map(({ key }) => key);
    const position = Math.max(clock.believed, await loadWatermark({ tx, watermark }, [...keys, INSTANCE]));
    await tx.update(head).set({ position });
    await tx.update(projects).set({ sweptAt: null }).where(gt(projects.sweptAt, position));
    await tx.update(repositories).set({ checkedAt: null });
    await tx.update(folders).set({ dueAt: 0 });
  });
}
