import type { Database } from "@/db/database";
import { entries } from "@/db/schema/ledger";
import type { Cohort } from "@/db/schema/reliability";
import { type Caller, may, senderIn } from "@/server/access/caller";
import { Problem } from "@/server/contract/problem";
import { explain } from "@/server/contract/reasons";
import { toRef } from "@/server/contract/replies/common";
import type { RetractionPreview } from "@/server/contract/replies/maintenance";
import type { Retraction } from "@/server/contract/requests/maintenance";
import { cohortName, line, plural, words } from "@/server/contract/wording";
import type { Commit } from "@/server/ledger/commit";
import { loadEntries } from "@/server/ledger/history";
import { plan } from "@/server/ledger/plan";
import { PostgresStore } from "@/server/ledger/postgres-store";
import { retract } from "@/server/ledger/retraction";
import { runStages } from "@/server/ledger/settle";
import { among, inParts } from "@/server/ledger/sql";
import { distinct, groupBy, sortBy } from "@/server/lib/collections";
import { goalState } from "@/server/rules/proofs/summary";
import { included } from "@/server/rules/reliability/window";
import type { Step } from "@/server/rules/step";
import type { Store } from "@/server/rules/store";

const CHANGES_SHOWN = 50;
const SHOWN_TABLES = ["levels", "cohorts", "goals", "findings"] as const;

/** By id, what each subject is called and how it stands. */
type Descriptions = Map<string, { name: string; text: string }>;

/** Runs the retraction through the stages in memory, so the preview is what the rules would do and not a guess. */
export async function previewRetraction(
  db: Database,
  caller: Caller,
  action: Retraction,
  id: string,
): Promise<RetractionPreview> {
  return (await plan(db, (open) => rehearse(open, caller, action, id))).result;
}

async function rehearse(
  view: Commit,
  caller: Caller,
  action: Retraction,
  id: string,
): Promise<RetractionPreview> {
  const [entry] = await loadEntries(view.tx, [id]);
  if (!entry || !may(caller, "read", entry.project))
    throw new Problem("not_found", "There is no such entry.");
  const { project } = entry;
  if (!may(caller, "act", project))
    throw new Problem("forbidden", "Only an operator may retract, or preview it.");
  const effect = await retract(view, entry, {
    action,
    requestId: "",
    subject: id,
    expectedRevision: 1,
    reason: "",
  });
  if ("refused" in effect)
    return { refused: explain(effect.refused), records: 0, types: {}, changes: [], moreChanges: 0 };

  const trial = await runStages(view, project, senderIn(caller, project), effect);
  const ids = effect.flatMap(({ type, body }) => (type === "evidence.retracted" ? body.entries : []));
  const found = await inParts(ids, (some) =>
    view.tx.select({ type: entries.type }).from(entries).where(among(entries.id, some)),
  );
  const types = sortBy([...groupBy(found, ({ type }) => type)], ([type]) => [type]);
  const changes = await listChanges(new PostgresStore(view, project), trial);
  return {
    refused: null,
    records: ids.length,
    types: Object.fromEntries(types.map(([type, own]) => [type, own.length])),
    changes: changes.slice(0, CHANGES_SHOWN),
    moreChanges: Math.max(0, changes.length - CHANGES_SHOWN),
  };
}

async function listChanges(present: Store, trial: Step): Promise<RetractionPreview["changes"]> {
  const ids = SHOWN_TABLES.flatMap((table) =>
    trial
      .changedRows(table)
      .map(({ id }) => id)
      .sort(),
  );
  const [before, after] = [await describeSubjects(present, ids), await describeSubjects(trial.store, ids)];
  return distinct(ids).flatMap((id) => {
    const [subject, was, will] = [toRef(id), before.get(id), after.get(id)];
    if (!subject || !will || was?.text === will.text) return [];
    return [{ subject, name: (was ?? will).name, before: was?.text ?? "none", after: will.text }];
  });
}

async function describeSubjects(store: Store, ids: string[]): Promise<Descriptions> {
  const found: Descriptions = new Map();
  const decided = await store.get("levels", ids);
  for (const cohort of (await store.get("cohorts", ids)).values()) {
    const decision = decided.get(cohort.id)?.decision;
    const level = decision?.revoked ? "revoked" : `level ${decision?.level}`;
    const name = line(cohortName(cohort.dimensions), cohort.dimensions.resource);
    found.set(cohort.id, { name, text: `${describeCounts(cohort)}, ${level}` });
  }
  for (const goal of (await store.get("goals", ids)).values())
    found.set(goal.id, {
      name: goal.definition?.title ?? goal.key,
      text: goal.definition ? words(goalState(goal)) : "not defined",
    });
  for (const { id, observation, state } of (await store.get("findings", ids)).values())
    found.set(id, { name: observation.title, text: state });
  return found;
}

function describeCounts({ allTime, criticalEvents }: Cohort): string {
  const critical = criticalEvents > 0 ? `, ${plural(criticalEvents, "critical event")}` : "";
  return `${allTime.passed} of ${included(allTime)} passed${critical}`;
}
