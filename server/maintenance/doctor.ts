import { sql } from "drizzle-orm";
import { type Database, isUnreachable, type Queries, rootMessage } from "@/db/database";
import type { Project } from "@/db/schema/access";
import { entries, payloads } from "@/db/schema/ledger";
import { type Caller, requireAdmin } from "@/server/access/caller";
import { listProjects, requireProjects } from "@/server/access/projects";
import type { Check } from "@/server/contract/replies/maintenance";
import { plural } from "@/server/contract/wording";
import { linkFault, NO_ENTRIES } from "@/server/ledger/chain";
import { streamLedger } from "@/server/ledger/history";
import { mask } from "@/server/lib/mask";
import { stateFaults } from "@/server/reporting/status";
import { INSTANCE } from "@/server/rules/entry";
import { firstDifference } from "./difference";
import { EVERYTHING, headPosition, refold, withShadow } from "./refold";
import { checkSettings, failed, ok, type Verdict } from "./settings";

/** Checks the settings, each chain, the payloads, and each project's state against a fresh fold. It changes nothing. */
export async function examine(db: Database, caller: Caller, only?: string): Promise<Check[]> {
  requireAdmin(caller);
  if (only) await requireProjects(db.queries, caller, [only]);
  const checks = await checkSettings(db);
  if (!only) checks.push({ name: "chain", project: INSTANCE, ...(await checkChain(db.queries, INSTANCE)) });
  for (const project of await listProjects(db.queries, caller)) {
    const { key } = project;
    if (only && key !== only) continue;
    checks.push(
      { name: "chain", project: key, ...(await checkChain(db.queries, key)) },
      { name: "payloads", project: key, ...(await checkPayloads(db.queries, key)) },
      { name: "state", project: key, ...(await checkState(db, project)) },
    );
  }
  return checks;
}

async function checkChain(tx: Queries, project: string): Promise<Verdict> {
  let tip = NO_ENTRIES;
  for await (const entry of streamLedger({ tx, project, watermark: EVERYTHING })) {
    const fault = linkFault(tip, entry);
    if (fault)
      return failed(
        `${fault} It is ${entry.id}. The ledger was changed behind its trigger: restore a backup.`,
      );
    tip = entry;
  }
  return ok(`${plural(tip.seq, "entry", "entries")}, ending in ${tip.hash.slice(0, 16)}`);
}

async function checkPayloads(tx: Queries, project: string): Promise<Verdict> {
  const [wrong] = await tx.execute<{ seq: string; fault: string }>(sql`
    select seq, fault from (
      select seq, case
        when own.digest is null then 'is missing'
        when type = 'payload.redacted' then case when own.state <> 'redacted' then 'is back after its redaction' end
        when own.state <> 'kept' then case when own.text is not null then 'is ' || own.state || ', and still stored' end
        when encode(sha256(convert_to(own.text, 'UTF8')), 'hex') is distinct from own.digest then 'does not match its digest'
      end as fault
      from ${entries} left join ${payloads} own
        on own.project = entries.project and own.digest = coalesce(payload_digest, body->>'digest')
      where entries.project = ${project} and (payload_digest is not null or type = 'payload.redacted')
    ) checked where fault is not null order by seq limit 1`);
  return wrong
    ? failed(`The payload of entry ${wrong.seq} ${wrong.fault}.`)
    : ok("Each kept payload matches its digest");
}

async function checkState(db: Database, project: Project): Promise<Verdict> {
  const fault = await withShadow(db, async (shadow) => {
    const watermark = await headPosition(shadow.tx);
    await refold({ tx: shadow.tx, project: project.key, watermark });
    return firstDifference(shadow, project.key, watermark);
  }).catch((error) => {
    if (isUnreachable(error)) throw error;
    return `The ledger cannot be folded. ${mask(rootMessage(error))}`;
  });
  const faults = fault ? [fault] : stateFaults(project);
  return faults.length > 0
    ? failed(faults.join(" "))
    : ok("A fresh fold gives the same rows at every position");
}
