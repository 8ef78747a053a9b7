import { and, eq, type SQL, sql } from "drizzle-orm";
import type { Database } from "@/db/database";
import { levels } from "@/db/schema/autonomy";
import { entries } from "@/db/schema/ledger";
import { goals } from "@/db/schema/proofs";
import { type Cohort, cohorts } from "@/db/schema/reliability";
import { findings } from "@/db/schema/sentinel";
import { type Caller, may, senderIn } from "@/server/access/caller";
import { Problem } from "@/server/contract/problem";
import { explain } from "@/server/contract/reasons";
import type { RetractionPreview } from "@/server/contract/replies/maintenance";
import type { Retraction } from "@/server/contract/requests/maintenance";
import { cohortName, line, plural, words } from "@/server/contract/wording";
import { settle } from "@/server/intake/settle";
import { type Commit, commitInTurn } from "@/server/ledger/commit";
import { entriesById } from "@/server/ledger/history";
import { among } from "@/server/ledger/sql";
import { currentRows, rowsAt, type Scope, type View } from "@/server/ledger/state";
import { byId, distinct } from "@/server/lib/collections";
import { refOf } from "@/server/reporting/item";
import { stateOf } from "@/server/rules/proofs/standing";
import { included } from "@/server/rules/reliability/window";
import { retract } from "./retract";

const CHANGES_SHOWN = 50;

/** By id, what each subject is called and how it stands. */
type Standings = Map<string, { name: string; text: string }>;

class Undo extends Error {
  constructor(readonly preview: RetractionPreview) {
    super("A preview is never committed.");
  }
}

/** Carries the retraction out and takes it back, so the preview is what the rules would do and not a guess. */
export function previewRetraction(
  db: Database,
  caller: Caller,
  action: Retraction,
  id: string,
): Promise<RetractionPreview> {
  return commitInTurn<never>(db, async (open) => {
    throw new Undo(await rehearse(open, caller, action, id));
  }).catch((error) => (error instanceof Undo ? error.preview : Promise.reject(error)));
}

async function rehearse(
  open: Commit,
  caller: Caller,
  action: Retraction,
  id: string,
): Promise<RetractionPreview> {
  const [entry] = await entriesById(open.tx, [id]);
  if (!entry || !may(caller, "read", entry.project))
    throw new Problem("not_found", "There is no such entry.");
  const { project } = entry;
  if (!may(caller, "act", project))
    throw new Problem("forbidden", "Only an operator may retract, or preview it.");
  const effect = await retract(open, entry, {
    action,
    requestId: "",
    subject: id,
    expectedRevision: 1,
    reason: "",
  });
  if ("refused" in effect)
    return { refused: explain(effect.refused), records: 0, types: {}, changes: [], moreChanges: 0 };

  await settle(open, project, senderIn(caller, project), effect);
  const ids = effect.flatMap(({ type, body }) => (type === "evidence.retracted" ? body.entries : []));
  const types = await open.tx
    .select({ type: entries.type, count: sql<number>`count(*)::int` })
    .from(entries)
    .where(and(eq(entries.project, project), among(entries.id, ids)))
    .groupBy(entries.type)
    .orderBy(entries.type);
  const changes = await changesIn({ ...open, project });
  return {
    refused: null,
    records: ids.length,
    types: Object.fromEntries(types.map(({ type, count }) => [type, count])),
    changes: changes.slice(0, CHANGES_SHOWN),
    moreChanges: Math.max(0, changes.length - CHANGES_SHOWN),
  };
}

async function changesIn(scope: Scope): Promise<RetractionPreview["changes"]> {
  const written: SQL = sql`project = ${scope.project} and valid_from = ${scope.watermark} order by id`;
  const ids: string[] = [];
  for (const table of [levels, cohorts, goals, findings])
    for (const { id } of await currentRows(scope, table, written)) ids.push(id);
  const before = await standings({ ...scope, watermark: scope.watermark - 1 }, ids);
  const after = await standings(scope, ids);
  return distinct(ids).flatMap((id) => {
    const [subject, was, will] = [refOf(id), before.get(id), after.get(id)];
    if (!subject || !will || was?.text === will.text) return [];
    return [{ subject, name: (was ?? will).name, before: was?.text ?? "none", after: will.text }];
  });
}

async function standings(view: View, ids: string[]): Promise<Standings> {
  const found: Standings = new Map();
  const decided = byId(await rowsAt(view, levels, ids));
  for (const cohort of await rowsAt(view, cohorts, ids)) {
    const decision = decided.get(cohort.id)?.decision;
    const level = decision?.revoked ? "revoked" : `level ${decision?.level}`;
    const name = line(cohortName(cohort.dimensions), cohort.dimensions.resource);
    found.set(cohort.id, { name, text: `${countsOf(cohort)}, ${level}` });
  }
  for (const goal of await rowsAt(view, goals, ids))
    found.set(goal.id, {
      name: goal.definition?.title ?? goal.key,
      text: goal.definition ? words(stateOf(goal)) : "not defined",
    });
  for (const { id, observation, state } of await rowsAt(view, findings, ids))
    found.set(id, { name: observation.title, text: state });
  return found;
}

function countsOf({ allTime, criticalEvents }: Cohort): string {
  const critical = criticalEvents > 0 ? `, ${plural(criticalEvents, "critical event")}` : "";
  return `${allTime.passed} of ${included(allTime)} passed${critical}`;
}
