import type { Database } from "@/db/database";
import { type Caller, senderIn } from "@/server/access/caller";
import { listFieldChanges, type Policy, type PolicyFields, withFields } from "@/server/contract/policy";
import type { Both, Move, TrialReply, TriedCohort } from "@/server/contract/replies/policies";
import { cohortName } from "@/server/contract/wording";
import { readLive } from "@/server/ledger/clock";
import type { Commit } from "@/server/ledger/commit";
import { plan } from "@/server/ledger/plan";
import { policyAt } from "@/server/ledger/queries/autonomy";
import { settle } from "@/server/ledger/settle";
import { sortBy } from "@/server/lib/collections";
import { mapPaced } from "@/server/lib/pace";
import { formatTime } from "@/server/lib/time";
import { type Held, listMoves } from "@/server/reporting/autonomy/policies";
import { instant } from "@/server/reporting/item";
import { read } from "@/server/reporting/snapshot";
import { describeSnapshot } from "@/server/reporting/status";
import { computeAuthority } from "@/server/rules/autonomy/authority";
import { loadCases } from "@/server/rules/autonomy/load";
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
  const { watermark, fieldChanges, ...present } = await read(db, caller, { project }, async (snapshot) => {
    const inForce = (await policyAt(snapshot, project)).policy;
    const policy = withFields(inForce, fields);
    const fieldChanges = listFieldChanges(inForce, policy);
    return {
      watermark: snapshot.watermark,
      snapshot: await describeSnapshot(snapshot),
      policy,
      fieldChanges,
    };
  });
  const { result: moves } = await plan(db, (open) => previewMoves(open, caller, project, present.policy));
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
  const movesModels = fieldChanges.some(({ field }) => field === "modelBuckets");
  return {
    ...present,
    project,
    ifSaved: { fields: fieldChanges, moves },
    cohorts: sortBy(pairs.map(triedCohort), ({ id, cohort }) => [cohortName(cohort), id]),
    approvals: {
      saved: Object.values(approvals).reduce((sum, { actual, tried }) => sum + actual - tried, 0),
      ...approvals,
    },
    failures: await readLive(db, ({ tx }) => findFailures({ tx, watermark }, spells)),
    limits: movesModels ? [...LIMITS, BUCKETS_LIMIT] : LIMITS,
  };
}

async function previewMoves(open: Commit, caller: Caller, project: string, policy: Policy): Promise<Move[]> {
  const store = open.store(project);
  const listHeld = async (): Promise<Held[]> =>
    mapPaced(await loadCases(store, await store.find("cohorts", { project }), open.watermark), (given) => ({
      cohort: given.cohort,
      authority: computeAuthority(given.cohort, given.earned, given.projectState),
    }));
  const before = await listHeld();
  await settle(open, project, senderIn(caller, project), [
    { type: "policy.updated", subject: project, body: { policy, changed: [], reason: null } },
  ]);
  return listMoves(before, await listHeld());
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
