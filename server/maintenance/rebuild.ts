import { eq, sql } from "drizzle-orm";
import { type Database, isUnreachable, rootMessage } from "@/db/database";
import { projects, STATE_VERSION } from "@/db/schema/access";
import { type Caller, requireAdmin } from "@/server/access/caller";
import { requireProjects } from "@/server/access/projects";
import type { RebuildReply } from "@/server/contract/replies/maintenance";
import type { Tip } from "@/server/ledger/chain";
import { presentTime, WRITE_LOCK } from "@/server/ledger/clock";
import type { Scope } from "@/server/ledger/state";
import { mask } from "@/server/lib/mask";
import { firstDifference } from "./difference";
import {
  EVERYTHING,
  headPosition,
  type OnProgress,
  refold,
  type Shadow,
  type Shadowed,
  withShadow,
} from "./refold";

/** Replays a project's ledger through the folds. It adds no entry, and a failure leaves the state as it was, marked. */
export async function rebuildProject(
  db: Database,
  caller: Caller,
  project: string,
  onProgress?: OnProgress,
): Promise<RebuildReply> {
  requireAdmin(caller);
  await requireProjects(db.queries, caller, [project]);
  try {
    return {
      project,
      entries: await withShadow(db, (shadow) => rebuildIn(db, shadow, project, onProgress)),
      error: null,
    };
  } catch (fault) {
    // An outage says nothing about the state.
    if (isUnreachable(fault)) throw fault;
    const error = mask(rootMessage(fault));
    await db.queries.update(projects).set({ rebuildError: error }).where(eq(projects.key, project));
    return { project, entries: 0, error };
  }
}

async function rebuildIn(
  db: Database,
  shadow: Shadow,
  project: string,
  onProgress?: OnProgress,
): Promise<number> {
  // The long part holds no lock, so that a revoke does not wait for it. Sound state then needs none at all.
  const { tx, tables, atOnce } = shadow;
  const watermark = await headPosition(tx);
  const reached = await refold({ tx, project, watermark }, { onProgress });
  const isSound = (await firstDifference(shadow, project, watermark)) === null;
  return atOnce(async (whole) => {
    const seq = isSound
      ? reached.seq
      : await replaceState({ tx: whole, project, watermark: EVERYTHING }, tables, reached);
    const rebuilt = {
      stateVersion: STATE_VERSION,
      rebuiltAt: await presentTime(db, whole),
      rebuildError: null,
    };
    await whole.update(projects).set(rebuilt).where(eq(projects.key, project));
    return seq;
  });
}

async function replaceState(scope: Scope, tables: Shadowed[], reached: Tip): Promise<number> {
  const { tx, project } = scope;
  await tx.execute(sql`select pg_advisory_xact_lock(${WRITE_LOCK})`);
  const { seq } = await refold(scope, { from: reached });
  for (const { stored, fresh, columns } of tables) {
    const names = sql.join(columns.map(sql.identifier), sql`, `);
    await tx.execute(sql`delete from ${stored} where project = ${project}`);
    await tx.execute(sql`insert into ${stored} (${names}) select ${names} from ${fresh}`);
  }
  return seq;
}
