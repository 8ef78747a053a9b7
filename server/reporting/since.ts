import { sql } from "drizzle-orm";
import { levels } from "@/db/schema/autonomy";
import { entries } from "@/db/schema/ledger";
import { missions, proposals } from "@/db/schema/missions";
import { goals } from "@/db/schema/proofs";
import { findings } from "@/db/schema/sentinel";
import { attempts } from "@/db/schema/verification";
import { toRef } from "@/server/contract/replies/common";
import type { Since } from "@/server/contract/replies/page";
import { selectEntries } from "@/server/ledger/history";
import { rowAt, type View } from "@/server/ledger/state";
import { goalState } from "@/server/rules/proofs/summary";
import { instant } from "./item";
import { type Snapshot, visible } from "./snapshot";

type Gist = { project: string; state: string | number; revision: number; cohortId?: string | null };

const GISTS: Record<string, (view: View, id: string) => Promise<Gist | undefined>> = {
  cohort: async (view, id) => {
    const level = await rowAt(view, levels, id);
    return (
      level && { ...level, state: level.decision.revoked ? "revoked" : level.decision.level, cohortId: id }
    );
  },
  goal: async (view, id) => {
    const goal = await rowAt(view, goals, id);
    return goal && { ...goal, state: goal.status === "archived" ? goal.status : goalState(goal) };
  },
  finding: (view, id) => rowAt(view, findings, id),
  proposal: (view, id) => rowAt(view, proposals, id),
  mission: async (view, id) => {
    const mission = await rowAt(view, missions, id);
    return mission && { ...mission, state: mission.retracted ? "retracted" : mission.status };
  },
  attempt: async (view, id) => {
    const attempt = await rowAt(view, attempts, id);
    return attempt && { ...attempt, state: attempt.retracted ? "retracted" : attempt.gate };
  },
};

export async function revisionAt(view: View, id: string): Promise<number | undefined> {
  return (await GISTS[toRef(id)?.kind ?? ""]?.(view, id))?.revision;
}

/** The one selector that looks past the watermark, so that a page of the past cannot pass for the present. */
export async function selectSince(snapshot: Snapshot, id: string): Promise<Since | null> {
  const gistOf = GISTS[toRef(id)?.kind ?? ""];
  if (!gistOf || snapshot.asOf === snapshot.now) return null;
  const then = visible(snapshot, await gistOf(snapshot, id));
  const now = then && (await gistOf({ tx: snapshot.tx, watermark: snapshot.now }, id));
  if (!then || !now) return null;
  const [revoke] = await selectEntries(
    snapshot.tx,
    sql`select * from ${entries} where subject = ${now.cohortId ?? null} and position > ${snapshot.watermark}
      and type = 'autonomy.decided' and body->>'kind' = 'revoke' order by position desc limit 1`,
  );
  const changed = then.state !== now.state || then.revision !== now.revision;
  return changed || revoke
    ? { revokedAt: instant(revoke?.position), present: changed ? now.state : null }
    : null;
}
