import { sql } from "drizzle-orm";
import type { Level } from "@/db/schema/autonomy";
import { levels } from "@/db/schema/autonomy";
import { entries } from "@/db/schema/ledger";
import { findings } from "@/db/schema/sentinel";
import { attempts } from "@/db/schema/verification";
import { ids } from "@/server/contract/ids";
import { explain } from "@/server/contract/reasons";
import type { ActivityItem } from "@/server/contract/replies/activity";
import type { Answered } from "@/server/contract/replies/page";
import { loadEntries, selectEntries } from "@/server/ledger/history";
import { policyAt } from "@/server/ledger/queries/autonomy";
import { rowAt, rowsAt } from "@/server/ledger/state";
import { byId } from "@/server/lib/collections";
import type { Micros } from "@/server/lib/time";
import { revisionAt } from "@/server/reporting/since";
import { type Snapshot, visible } from "@/server/reporting/snapshot";
import { matches } from "@/server/rules/autonomy/authority";
import { type Entry, ofType } from "@/server/rules/entry";
import { RULES } from "@/server/rules/versions";
import { activityItem } from "./timeline";

/** What the ledger says became of the caller's own requests. A page shows nothing as done on any other word. */
export async function selectAnswers(snapshot: Snapshot, requestIds: string[]): Promise<Answered[]> {
  const idOf = (requestId: string): string => ids.audit(snapshot.caller.id, requestId);
  const found = ofType(await loadEntries(snapshot.tx, requestIds.map(idOf)), "action");
  const audits = byId(found.filter((audit) => visible(snapshot, audit)));
  const subjects = [...audits.values()].map(({ subject }) => subject);
  const titles = new Map([
    ...(await rowsAt(snapshot, findings, subjects)).map(
      ({ id, observation }) => [id, observation.title] as const,
    ),
    ...(await rowsAt(snapshot, attempts, subjects)).map(
      ({ id, key, report }) => [id, report?.title ?? key] as const,
    ),
  ]);
  const answers: Answered[] = [];
  for (const requestId of requestIds) {
    const audit = audits.get(idOf(requestId));
    const answer = audit && {
      ...audit.body,
      subject: audit.subject,
      title: titles.get(audit.subject) ?? null,
      reasons: audit.body.reasons.map(explain),
      cause: audit.body.state === "conflicted" ? await lastChange(snapshot, audit) : null,
      ...(await describeEffect(snapshot, audit)),
    };
    answers.push({ requestId, answer: answer ?? null });
  }
  return answers;
}

async function describeEffect(
  snapshot: Snapshot,
  { subject, position, body }: Entry<"action">,
): Promise<{ effect: ActivityItem | null; isSuperseded: boolean }> {
  if (body.state !== "confirmed") return { effect: null, isSuperseded: false };
  const [effect] = await selectEntries(
    snapshot.tx,
    sql`select * from ${entries} where subject = ${subject} and position = ${position} order by seq limit 1`,
  );
  const revision =
    body.action === "policy.update"
      ? (await policyAt(snapshot, subject)).version
      : await revisionAt(snapshot, subject);
  return {
    effect: effect ? activityItem(effect) : null,
    // That something was asked for stays true when the answer comes.
    isSuperseded: !body.action.endsWith(".request") && (revision ?? body.revision) !== body.revision,
  };
}

/** What last moved the subject's revision before this action. */
async function lastChange(snapshot: Snapshot, audit: Entry): Promise<ActivityItem | null> {
  const { project, subject, position } = audit;
  const level = await rowAt({ ...snapshot, watermark: position }, levels, subject);
  const moving = level
    ? sql`position = ${level.changedAt} and type = 'autonomy.decided'`
    : sql`position < ${position} and type not in ('action', 'finding.escalated')`;
  const [own] = await selectEntries(
    snapshot.tx,
    sql`select * from ${entries} where subject = ${subject} and project = ${project} and ${moving}
      order by position desc, seq desc limit 1`,
  );
  const entry = (level && (await findLastCap(snapshot, level, position))) ?? own;
  return entry ? activityItem(entry) : null;
}

/** A cap that covers a cohort may have been set from any of its siblings. */
async function findLastCap(
  { tx }: Snapshot,
  { project, changedAt, decision }: Level,
  before: Micros,
): Promise<Entry | undefined> {
  const found = await selectEntries(
    tx,
    sql`select * from ${entries} where project = ${project} and type in ('autonomy.capped', 'autonomy.uncapped')
      and position > ${changedAt} and position < ${before} order by seq desc`,
  );
  return ofType(found, "autonomy.capped", "autonomy.uncapped").find(({ body }) =>
    matches(body.match, decision.cohort, RULES),
  );
}
