import { sql } from "drizzle-orm";
import { entries } from "@/db/schema/ledger";
import { findings } from "@/db/schema/sentinel";
import { ids } from "@/server/contract/ids";
import { explain } from "@/server/contract/reasons";
import type { ActivityItem } from "@/server/contract/replies/activity";
import type { Answered } from "@/server/contract/replies/page";
import { loadEntries, selectEntries } from "@/server/ledger/history";
import { rowsAt } from "@/server/ledger/state";
import { byId } from "@/server/lib/collections";
import { type Snapshot, visible } from "@/server/reporting/snapshot";
import { type Entry, ofType } from "@/server/rules/entry";
import { activityItem } from "./timeline";

/** What the ledger says became of the caller's own requests. A page shows nothing as done on any other word. */
export async function selectAnswers(snapshot: Snapshot, requestIds: string[]): Promise<Answered[]> {
  const idOf = (requestId: string): string => ids.audit(snapshot.caller.id, requestId);
  const found = ofType(await loadEntries(snapshot.tx, requestIds.map(idOf)), "action");
  const audits = byId(found.filter((audit) => visible(snapshot, audit)));
  const named = byId(
    await rowsAt(
      snapshot,
      findings,
      [...audits.values()].map(({ subject }) => subject),
    ),
  );
  const answers: Answered[] = [];
  for (const requestId of requestIds) {
    const audit = audits.get(idOf(requestId));
    const answer = audit && {
      ...audit.body,
      subject: audit.subject,
      title: named.get(audit.subject)?.observation.title ?? null,
      reasons: audit.body.reasons.map(explain),
      cause: audit.body.state === "conflicted" ? await lastChange(snapshot, audit) : null,
    };
    answers.push({ requestId, answer: answer ?? null });
  }
  return answers;
}

async function lastChange(
  { tx }: Snapshot,
  { project, subject, position }: Entry,
): Promise<ActivityItem | null> {
  const [entry] = await selectEntries(
    tx,
    sql`select * from ${entries} where subject = ${subject} and project = ${project} and position < ${position}
      and type not in ('action', 'admission', 'finding.escalated') order by position desc, seq desc limit 1`,
  );
  return entry ? activityItem(entry) : null;
}
