import assert from "node:assert/strict";
import type { Attempt, Judgements, Report } from "@/db/schema/verification";
import { reasonsWhere } from "@/server/contract/reasons";
import { distinct, sortBy } from "@/server/lib/collections";
import { commitKey, patchKey, sameCommit } from "@/server/lib/commits";
import { DAY, type Micros } from "@/server/lib/time";
import { checkDigest, type Entry, effectiveTime, ofType, unretracted } from "@/server/rules/entry";
import { rulesAt } from "@/server/rules/versions";
import { isApproval } from "./approvals";
import { chooseCheck, explainCheck } from "./checks";
import { listCriticalEvents } from "./critical";
import { computeGate } from "./gate";
import { currentRounds, listRounds, type Round } from "./rounds";

// History that is imported counts in every rate, but must not fill Attention.
const BACKFILL_AGE = 14 * DAY;

/** An attempt's state, from all the entries about it. */
export function deriveAttempt(history: Entry[]): Attempt {
  const [record] = ofType(history, "attempt");
  const [first] = ofType(history, "attempt", "verification", "judgement", "probe");
  assert(first, "an attempt without evidence");
  const standing = unretracted(history);
  const retracted = !standing.some((entry) =>
    record ? entry === record : entry.type !== "evidence.retracted",
  );
  const rounds = listRounds(standing, record?.body.cohort.agent);
  const confirmed = listConfirmedCommits(standing, rounds);
  const report = record ? { ...readReport(record), ...findOwnClaims(record, confirmed) } : null;
  // Until the attempt is here, nobody can tell which verifier is its own agent.
  const applied = report && !retracted ? rounds : [];
  const current = currentRounds(applied);
  const { gate, reasons, criteria } = computeGate(record?.body.criteria ?? [], applied);
  const judgements = ofType(standing, "judgement").filter((entry) => !isApproval(entry));
  const commits = record && !retracted ? distinct([...listNamedCommits(record), ...confirmed]) : [];
  const checked = chooseCheck(current);
  const patches = [...(record?.body.patches ?? []), ...current.flatMap(({ check }) => check?.patches ?? [])];
  const keys = distinct([...commits.map(commitKey), ...(retracted ? [] : patches.map(patchKey))]);
  const selfReported = rounds.filter((round) => !round.independent).length;
  const requestedAt = pendingRequest(history, rounds);
  return {
    id: first.subject,
    project: first.project,
    key: record?.body.id ?? (first.type === "attempt" ? first.body.id : first.body.attempt),
    revision: history.filter(
      ({ type, sender }) =>
        type === "attempt" || (type !== "action" && type !== "probe" && sender.role !== "agent"),
    ).length,
    occurredAt: effectiveTime(record ?? first),
    cohortId: record?.body.cohortId ?? null,
    outcomeId: record?.body.outcomeId ?? null,
    mission: (record ?? first).body.mission ?? null,
    report,
    retracted,
    gate,
    reasons: distinct([
      checked && explainCheck(checked),
      ...(retracted ? (["retracted"] as const) : report ? reasons : (["attempt_unknown"] as const)),
      ...current.flatMap(({ goal }) => (goal && goal.reason !== "proof_passed" ? [goal.reason] : [])),
      ...reasonsWhere({
        checked_before_reported: current.some(({ cameFirst }) => cameFirst),
        self_reported: selfReported > 0,
        reverification_pending: requestedAt !== null,
      }),
    ]),
    criteria,
    verifiers: [
      ...new Map(current.map(({ lineage, verifier, round }) => [lineage, { ...verifier, round }])).values(),
    ],
    selfReported,
    requestedAt,
    judgements: summarizeJudgements(judgements),
    criticalEvents: report && !retracted ? listCriticalEvents(report, rounds) : [],
    commits,
    commitKeys: keys.length > 0 ? keys : null,
    checked,
    checks: Object.fromEntries(
      ofType(history, "goal.checked").map(({ body }) => [body.goalId, checkDigest(body)]),
    ),
    evidence: distinct([(record ?? first).id, ...current.map((round) => round.entry), judgements.at(-1)?.id]),
  };
}

function readReport(entry: Entry<"attempt">): Report {
  const { body } = entry;
  const model = body.cohort.model ?? null;
  return {
    entry: entry.id,
    seq: entry.seq,
    cohort: { ...body.cohort, model: body.bucket ?? model, ...body.named },
    model,
    title: body.title ?? null,
    workItem: body.workItem ?? body.id,
    try: body.try ?? 1,
    ...(body.continues && { continues: true }),
    ...(body.conduct && { followed: true }),
    ...(body.conduct?.sentBack ? { sentBack: true } : {}),
    result: body.result,
    stopReason: body.stopReason ?? null,
    critical: body.critical ?? false,
    changedFiles: body.changedFiles ?? [],
    ...(body.filesLeftOut ? { filesLeftOut: body.filesLeftOut } : {}),
    ...(entry.sender.role === "agent" && { byAgent: true }),
    costUsd: body.costUsd ?? null,
    durationMs: body.durationMs ?? null,
    mergedOnly: body.mergedOnly ?? false,
    backfilled: backfilled(entry),
  };
}

function listNamedCommits({ body }: Entry<"attempt">): string[] {
  return distinct([body.commit, ...(body.commits ?? [])]);
}

/** The commits that a verifier has tied to the attempt. */
function listConfirmedCommits(history: Entry[], rounds: Round[]): string[] {
  const independent = new Set(rounds.filter((round) => round.independent).map(({ entry }) => entry));
  const ties = [
    ...ofType(history, "judgement").filter(
      ({ body }) => body.verdict === "accepted" || body.verdict === "relanded",
    ),
    ...ofType(history, "verification").filter(({ id }) => independent.has(id)),
  ];
  return distinct(ties.map(({ body }) => body.commit));
}

function findOwnClaims(record: Entry<"attempt">, confirmed: string[]): Pick<Report, "ownClaims"> {
  if (record.sender.role !== "agent" || !rulesAt(record.schemaVersion).doubtsOwnClaims) return {};
  return {
    ownClaims: listNamedCommits(record).filter(
      (commit) => !confirmed.some((each) => sameCommit(each, commit)),
    ),
  };
}

function summarizeJudgements(entries: Entry<"judgement">[]): Judgements {
  const ordered = sortBy(entries, (entry) => [effectiveTime(entry), entry.seq]).filter(
    (entry) => entry.body.verdict !== "overridden",
  );
  const last = ordered.at(-1);
  // Two sources may both tell of one rollback.
  const rollbacks = ordered.filter(
    (entry, index) =>
      entry.body.verdict === "rolled_back" && ordered[index - 1]?.body.verdict !== "rolled_back",
  );
  return {
    latest: last
      ? {
          verdict: last.body.verdict,
          at: effectiveTime(last),
          by: last.body.by ?? null,
          entry: last.id,
          backfilled: backfilled(last),
        }
      : null,
    verdicts: distinct(entries.map((entry) => entry.body.verdict)),
    rollbacks: rollbacks.filter((entry) => !backfilled(entry)).map((entry) => entry.id),
  };
}

/** A request is pending until some verifier sends a round higher than it had then. */
function pendingRequest(history: Entry[], rounds: Round[]): Micros | null {
  const request = ofType(history, "verification.requested").at(-1);
  if (!request) return null;
  const before = currentRounds(rounds.filter((round) => round.seq < request.seq));
  const highest = new Map(before.map(({ lineage, round }) => [lineage, round]));
  const answered = currentRounds(rounds).some(({ lineage, round }) => round > (highest.get(lineage) ?? 0));
  return answered ? null : request.position;
}

function backfilled(entry: Entry): boolean {
  return entry.position - effectiveTime(entry) > BACKFILL_AGE;
}
