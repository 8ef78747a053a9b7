import { sql } from "drizzle-orm";
import { entries } from "@/db/schema/ledger";
import { attempts } from "@/db/schema/verification";
import { ids } from "@/server/contract/ids";
import { explain } from "@/server/contract/reasons";
import type { ActivityItem } from "@/server/contract/replies/activity";
import { toRef } from "@/server/contract/replies/common";
import { selectEntries } from "@/server/ledger/history";
import { textArray } from "@/server/ledger/sql";
import { rowsAt } from "@/server/ledger/state";
import { byId } from "@/server/lib/collections";
import { formatTime } from "@/server/lib/time";
import { annotated } from "@/server/reporting/annotations";
import type { Snapshot } from "@/server/reporting/snapshot";
import type { Entry } from "@/server/rules/entry";
import { describe } from "./describe";

const TIMELINE_LENGTH = 12;
const CITED_MAX = 12;

/** Each names its attempt by the title, and says if it has been retracted or redacted. */
export async function activityItems(snapshot: Snapshot, found: Entry[]): Promise<ActivityItem[]> {
  const about = found.filter(({ subject, type }) => type !== "attempt" && toRef(subject)?.kind === "attempt");
  const known = byId(
    await rowsAt(
      snapshot,
      attempts,
      about.map(({ subject }) => subject),
    ),
  );
  return annotated(
    snapshot,
    found.map((entry) => activityItem(entry, known.get(entry.subject)?.report?.title)),
  );
}

export function activityItem(entry: Entry, attemptTitle?: string | null): ActivityItem {
  const { id, project, type, seq, sender } = entry;
  const { title, detail, result, reasons = [] } = describe(entry, attemptTitle);
  return {
    id,
    project,
    revision: 1,
    reasons: reasons.map(explain),
    evidence: citedBy(entry),
    type,
    seq,
    position: formatTime(entry.position),
    occurredAt: formatTime(entry.occurredAt),
    sender,
    import: entry.origin,
    subject: toRef(entry.type === "proof" ? ids.goal(project, entry.body.goal) : entry.subject),
    title,
    detail: detail || null,
    result: result ?? null,
  };
}

/** The latest entries about some subjects, with the evidence that they cite. A confirmed action shows as its effect. */
export async function loadTimeline(
  snapshot: Snapshot,
  project: string,
  subjects: string[],
  cited: string[] = [],
): Promise<ActivityItem[]> {
  const known = sql`project = ${project} and position <= ${snapshot.watermark}`;
  const found = await selectEntries(
    snapshot.tx,
    sql`(select latest.* from unnest(${textArray(subjects)}) wanted(id), lateral (
          select * from ${entries} where subject = wanted.id and position <= ${snapshot.watermark}
            and not (type = 'action' and body->>'state' = 'confirmed')
          order by position desc, seq desc limit ${TIMELINE_LENGTH}) latest
        where ${known} order by seq desc limit ${TIMELINE_LENGTH})
      union select found.* from unnest(${textArray(cited.slice(0, CITED_MAX))}) wanted(id),
        lateral (select * from ${entries} where id = wanted.id limit 1) found where ${known}
      order by seq`,
  );
  return activityItems(snapshot, found);
}

function citedBy({ body }: Entry): string[] {
  if ("observation" in body) return body.observation.evidence;
  if ("evidence" in body && Array.isArray(body.evidence)) return body.evidence;
  return "entries" in body ? body.entries : [];
}
