import { type SQL, sql } from "drizzle-orm";
import type { ProofMark } from "@/db/schema/proofs";
import { type Goal, goals, type Proof, proofs } from "@/db/schema/proofs";
import type { GoalDetail } from "@/server/contract/replies/proofs";
import { cohortName } from "@/server/contract/wording";
import { loadEntries } from "@/server/ledger/history";
import { makersAt } from "@/server/ledger/queries/attempts";
import { loadOpenFindings } from "@/server/ledger/queries/findings";
import { rowAt, stateRows, validAt } from "@/server/ledger/state";
import { distinct } from "@/server/lib/collections";
import { commitKey, sameCommit } from "@/server/lib/commits";
import { loadTimeline } from "@/server/reporting/activity/timeline";
import { annotatedOne } from "@/server/reporting/annotations";
import { findingItem } from "@/server/reporting/findings/list";
import { collectLinks } from "@/server/reporting/item";
import { type Snapshot, visible } from "@/server/reporting/snapshot";
import type { Maker } from "@/server/rules/attempts/makers";
import { ofType } from "@/server/rules/entry";
import { isOnLine } from "@/server/rules/proofs/definition";
import { isTry, type Try } from "@/server/rules/reliability/outcome";
import { goalItem, proofRun } from "./item";

const RUNS_SHOWN = 20;

export async function goalDetail(snapshot: Snapshot, id: string): Promise<GoalDetail | undefined> {
  const goal = visible(snapshot, await rowAt(snapshot, goals, id));
  if (!goal) return undefined;
  const { definition, standing, project } = goal;
  const { current, lastFailing } = standing;
  const shown = await loadEntries(
    snapshot.tx,
    distinct([...(lastFailing?.evidence ?? []), ...(current?.evidence ?? [])]),
  );
  const cases = ofType(shown, "proof").flatMap(({ body }) => body.cases ?? []);
  const findings = await loadOpenFindings(snapshot, [project], sql`subject_id = ${id}`);
  const runs = await latestProofs(snapshot, goal, sql`true`);
  return {
    ...(await annotatedOne(snapshot, goalItem(goal, snapshot.asOf))),
    cases: cases.map(({ name, suite, status, message }) => ({
      name,
      suite: suite ?? null,
      status,
      message: message ?? null,
    })),
    links: collectLinks(shown),
    ...(await loadSuspects(snapshot, goal)),
    runs: runs.map((proof) => ({ ...proofRun(proof), history: !definition || !isOnLine(proof, definition) })),
    findings: findings.map((finding) => findingItem(finding, snapshot.asOf)),
    timeline: await loadTimeline(snapshot, project, [id, ...findings.map((finding) => finding.id)]),
  };
}

function latestProofs(snapshot: Snapshot, goal: Goal, where: SQL): Promise<Proof[]> {
  const query = sql`select * from ${proofs}
    where goal_id = ${goal.id} and ordered_at <= ${snapshot.watermark} and ${validAt(proofs, snapshot)} and ${where}
    order by ordered_at desc, requested_at desc, key desc limit ${RUNS_SHOWN}`;
  return stateRows(snapshot, proofs, query);
}

/** The workbench knows a commit only from a proof, as its subject or its parent. */
async function loadSuspects(
  snapshot: Snapshot,
  goal: Goal,
): Promise<Pick<GoalDetail, "suspects" | "suspectsComplete">> {
  const {
    definition,
    standing: { lastGreen, firstFailing },
  } = goal;
  if (!definition || !firstFailing) return { suspects: [], suspectsComplete: true };
  const range = sql`ordered_at between ${lastGreen?.orderedAt ?? 0} and ${firstFailing.orderedAt} and not retracted`;
  const inRange = await latestProofs(snapshot, goal, range);
  // A proof of any branch, or a pinned one, tells of a commit that the first failing one descends from.
  const marks: ProofMark[] = [firstFailing];
  for (const { parent } of marks) {
    const proof = inRange.find(
      ({ commit }) => sameCommit(commit, parent) && !sameCommit(commit, lastGreen?.commit),
    );
    if (proof && !marks.includes(proof)) marks.push(proof);
  }
  marks.push(
    ...inRange.filter(
      (proof) =>
        isOnLine(proof, definition) &&
        proof.result !== "passed" &&
        proof.result !== "failed" &&
        !marks.includes(proof),
    ),
  );
  const known = distinct(
    marks.flatMap(({ commit, parent }) =>
      lastGreen && !sameCommit(commit, lastGreen.commit) ? [commit, parent] : [commit],
    ),
  );
  const commits = known.filter((commit, index) => index === 0 || !sameCommit(commit, lastGreen?.commit));
  const makers = (await makersAt(snapshot, goal.project, commits.map(commitKey))).filter(
    (maker): maker is Maker & Try => isTry(maker),
  );
  const leadsBack = (commit: string): boolean =>
    sameCommit(commit, lastGreen?.commit) ||
    marks.some((mark) => sameCommit(mark.commit, commit) && mark.parent !== null);
  return {
    suspects: commits.map((commit) => {
      const named = makers.filter((attempt) => attempt.commits.some((own) => sameCommit(own, commit)));
      const maker = named.find(({ doubted }) => !doubted.some((own) => sameCommit(own, commit))) ?? named[0];
      return {
        commit,
        attempt: maker
          ? {
              id: maker.id,
              attempt: maker.key,
              cohortId: maker.cohortId,
              cohort: cohortName(maker.report.cohort),
            }
          : null,
      };
    }),
    suspectsComplete: lastGreen !== null && commits.length > 0 && commits.every(leadsBack),
  };
}
