import type { Database } from "@/db/database";
import { type Caller, senderIn } from "@/server/access/caller";
import { listFieldChanges, type Policy, type PolicyFields, withFields } from "@/server/contract/policy";
import type { Both, PolicyChange, TrialReply, TriedCohort } from "@/server/contract/replies/policies";
import { cohortName } from "@/server/contract/wording";
import { readLive } from "@/server/ledger/clock";
import { PostgresStore } from "@/server/ledger/postgres-store";
import { trySettling } from "@/server/ledger/settle";
import { sortBy } from "@/server/lib/collections";
import { formatTime } from "@/server/lib/time";
import { projectStates } from "@/server/reporting/autonomy/item";
import { type Held, listMoves } from "@/server/reporting/autonomy/policies";
import { instant } from "@/server/reporting/item";
import { read, type Snapshot } from "@/server/reporting/snapshot";
import { describeSnapshot } from "@/server/reporting/status";
import { computeAuthority } from "@/server/rules/autonomy/authority";
import { loadCases } from "@/server/rules/autonomy/load";
import type { Store } from "@/server/rules/store";
import { streamPast } from "./past";
import { type Career, replayLevels } from "./replay";
import { countApprovals, findFailures, listSpells, type Spell } from "./spells";

const LIMITS = [
  "The evidence stays as it was. An agent with more or less freedom would have done other work, and people would have watched it otherwise.",
  "Nobody can be asked again. A level that needs approval is taken as approved only while the cohort really held it. Revokes, requalifications and declines are repeated.",
  "These are earned levels. A cap, a restriction or the budget may have held a cohort lower at the time.",
  "Requests below level 3 are not recorded, so a change made at level 1 counts as one approval, however many it took.",
];
const BUCKETS_LIMIT = "Model buckets place only new attempts, so the replay keeps the cohorts as they are.";

/** What a project's levels would have been under other fields of its policy. It takes no lock, and writes nothing. */
export async function tryPolicy(
  db: Database,
  caller: Caller,
  project: string,
  fields: PolicyFields,
): Promise<TrialReply> {
  const { watermark, ...present } = await read(db, caller, { project }, async (snapshot) => {
    const inForce = (await projectStates(snapshot))(project).policy;
    const policy = withFields(inForce, fields);
    const ifSaved = {
      fields: listFieldChanges(inForce, policy),
      moves: await previewMoves(snapshot, project, policy),
    };
    return { watermark: snapshot.watermark, snapshot: await describeSnapshot(snapshot), policy, ifSaved };
  });
  const past = streamPast(db, { project, watermark, withSpending: present.policy.dailyBudgetUsd !== null });
  const careers = await replayLevels(project, present.policy, past);
  const pairs = [...careers.actual].flatMap(([id, actual]) => {
    const tried = careers.tried.get(id);
    return tried ? { id, actual, tried, spells: listSpells(id, actual, tried) } : [];
  });

  const spells = pairs.flatMap((pair) => pair.spells);
  const proposals = (side: keyof Both): number => pairs.reduce((sum, pair) => sum + pair[side].proposals, 0);
  const approvals = {
    promotions: { actual: proposals("actual"), tried: proposals("tried") },
    ...(await readLive(db, ({ tx }) => countApprovals({ tx, watermark }, spells))),
  };
  const movesModels = present.ifSaved.fields.some(({ field }) => field === "modelBuckets");
  return {
    ...present,
    project,
    cohorts: sortBy(pairs.map(triedCohort), ({ id, cohort }) => [cohortName(cohort), id]),
    approvals: {
      saved: Object.values(approvals).reduce((sum, { actual, tried }) => sum + actual - tried, 0),
      ...approvals,
    },
    failures: await readLive(db, ({ tx }) => findFailures({ tx, watermark }, spells)),
    limits: movesModels ? [...LIMITS, BUCKETS_LIMIT] : LIMITS,
  };
}

async function previewMoves(
  snapshot: Snapshot,
  project: string,
  policy: Policy,
): Promise<PolicyChange["moves"]> {
  // Saving would happen now, and not at the last commit.
  const scope = { tx: snapshot.tx, project, watermark: snapshot.asOf };
  const saved = await trySettling(scope, senderIn(snapshot.caller, project), [
    { type: "policy.updated", subject: project, body: { policy, changed: [], reason: null } },
  ]);
  const listHeld = async (store: Store): Promise<Held[]> =>
    (await loadCases(store, await store.find("cohorts", { project }), saved.now)).map((given) => ({
      cohort: given.cohort,
      authority: computeAuthority(given.cohort, given.earned, given.projectState),
    }));
  return listMoves(await listHeld(new PostgresStore(scope, project)), await listHeld(saved.store));
}

type Pair = { id: string; actual: Career; tried: Career; spells: Spell[] };

function triedCohort({ id, actual, tried, spells }: Pair): TriedCohort {
  const earned = ({ last }: Career): TriedCohort["actual"] => ({
    level: last.level,
    proposed: last.proposed,
    revoked: last.revoked !== null,
  });
  return {
    id,
    cohort: actual.last.cohort,
    actual: earned(actual),
    tried: earned(tried),
    differences: spells
      .filter((spell) => spell.actual !== spell.tried)
      .map((spell) => ({
        since: formatTime(Math.max(spell.after, actual.knownAt)),
        until: instant(spell.until),
        actual: spell.actual,
        tried: spell.tried,
      })),
  };
}
