import { sql } from "drizzle-orm";
import { type MissionRow, proposals } from "@/db/schema/missions";
import { findings } from "@/db/schema/sentinel";
import { explain } from "@/server/contract/reasons";
import type { PartType } from "@/server/contract/records/mission";
import { SIGNAL_NAMES } from "@/server/contract/records/mission/state";
import type { MissionDetail } from "@/server/contract/replies/missions";
import { findAttemptsByKey } from "@/server/ledger/queries/attempts";
import { loadOpenFindings } from "@/server/ledger/queries/findings";
import { loadSeriesMembers, missionStateAt } from "@/server/ledger/queries/missions";
import { among } from "@/server/ledger/sql";
import { distinct, groupBy } from "@/server/lib/collections";
import { loadTimeline } from "@/server/reporting/activity/timeline";
import { findingItem } from "@/server/reporting/findings/list";
import type { Snapshot } from "@/server/reporting/snapshot";
import { attemptKey } from "@/server/rules/missions/attempts";
import { compareClaims } from "@/server/rules/missions/claims";
import { collect } from "@/server/rules/missions/collection";
import { gravestFirst, summarizeGaps } from "@/server/rules/missions/debt";
import { checkName, currentReviews, inRounds } from "@/server/rules/missions/reviews";
import type { MissionState } from "@/server/rules/missions/state";
import { listBlockers, listConflicts, tasksInOrder } from "@/server/rules/missions/tasks";
import { findMission, missionItems } from "./item";
import { fromMission, proposalItem, proposalsWhere } from "./proposals";

export async function missionDetail(snapshot: Snapshot, name: string): Promise<MissionDetail | undefined> {
  const row = await findMission(snapshot, name);
  const [item] = row ? await missionItems(snapshot, [row]) : [];
  if (!row || !item) return undefined;
  const standing = await missionStateAt(snapshot, row.id);
  const { mission } = standing;
  const {
    goal = null,
    phase = null,
    stated = null,
    layout = null,
    startedAt = null,
    finishedAt = null,
    unread = [],
  } = mission.head ?? {};
  const claims = compareClaims(mission, item.signals);
  return {
    ...item,
    reasons: [
      ...item.reasons,
      ...(claims.some(({ agrees }) => agrees === false) ? [explain("claim_differs")] : []),
    ],
    goal: distinct([mission.head?.title === item.title ? null : mission.head?.title, goal]).join(" ") || null,
    phase,
    stated,
    layout,
    startedAt,
    finishedAt,
    links: (mission.head?.links ?? []).map(({ kind, ref = null, url = null }) => ({ kind, ref, url })),
    seriesSize: (await loadSeriesMembers(snapshot, [row.seriesId])).length,
    unread,
    conflicts: listConflicts(mission),
    taskList: await taskList(snapshot, row, standing),
    ...listParts(standing),
    claims,
    ...(await concerning(snapshot, row)),
    timeline: await loadTimeline(snapshot, row.project, [row.id]),
  };
}

async function taskList(
  snapshot: Snapshot,
  { project }: MissionRow,
  standing: MissionState,
): Promise<MissionDetail["taskList"]> {
  const tasks = tasksInOrder(standing.mission);
  const found = await findAttemptsByKey(
    snapshot,
    project,
    tasks.map(({ key }) => attemptKey(standing, key)),
  );
  const tried = groupBy(found, ({ key }) => key);
  const blockers = new Map(listBlockers(standing.mission).map(({ task, ...blocker }) => [task, blocker]));
  return tasks.map(({ key, title, status, stated, owner, risk, dependsOn }) => {
    const named = tried.get(attemptKey(standing, key)) ?? [];
    const attempt = named.findLast(({ report }) => report?.cohort.agent === owner) ?? named[0];
    return {
      key,
      title,
      status,
      stated,
      owner,
      risk,
      dependsOn,
      blocker: blockers.get(key) ?? null,
      attempt: attempt ? { id: attempt.id, gate: attempt.gate } : null,
      entry: standing.entryOf("task", key)?.id ?? null,
    };
  });
}

type Parts = Pick<
  MissionDetail,
  "debtList" | "undelivered" | "outputGaps" | "reviews" | "handoffs" | "checksums"
>;

function listParts({ mission, entryOf }: MissionState): Parts {
  const entry = (type: PartType, key: string): string | null => entryOf(type, key)?.id ?? null;
  const { partial = [], missing = [] } = summarizeGaps(mission) ?? {};
  const { integrity, gaps } = collect(mission);
  const current = new Set(currentReviews(mission));
  return {
    debtList: gravestFirst(mission.debt).map(({ key, title, detail, severity, kind, status }) => ({
      key,
      title,
      detail,
      severity,
      kind,
      status,
      entry: entry("debt", key),
    })),
    undelivered: [
      ...missing.map((what) => ({ what, state: "missing" as const })),
      ...partial.map((what) => ({ what, state: "partial" as const })),
    ],
    outputGaps: gaps,
    reviews: inRounds(mission.review)
      .filter(({ kind }) => kind !== "disposition")
      .map((review) => {
        const { key, kind, task, round, verdict, stated, findings } = review;
        return {
          key,
          name: checkName(review),
          kind,
          task,
          round,
          current: current.has(review),
          verdict,
          stated,
          findings: findings.length,
          entry: entry("review", key),
        };
      }),
    handoffs: mission.handoff.map(
      ({ key, task, by, status, summary, defects, issues, followups, assumptions }) => ({
        key,
        task,
        by,
        status,
        summary,
        defects,
        issues,
        followups,
        assumptions,
        entry: entry("handoff", key),
      }),
    ),
    checksums: {
      verified: integrity.verified,
      total: integrity.total,
      manifests: mission.manifest.length,
      mismatches: integrity.mismatches.map(({ state, file, task, expected, actual }) => ({
        state,
        file,
        task,
        expected,
        actual,
      })),
    },
  };
}

async function concerning(
  snapshot: Snapshot,
  { id, key, project, seriesId }: MissionRow,
): Promise<Pick<MissionDetail, "findings" | "proposals">> {
  const subjects = [id, seriesId, ...SIGNAL_NAMES.map((name) => `${seriesId}/${name}`)];
  const open = await loadOpenFindings(
    snapshot,
    [project],
    sql`(${among(findings.subjectId, subjects)} or observation->'context'->>'mission' = ${key})`,
  );
  const own = sql`${among(proposals.ownerId, [id, seriesId])} and ${fromMission(key)} and state <> 'withdrawn'`;
  return {
    findings: open.map((finding) => findingItem(finding, snapshot.asOf)),
    proposals: (await proposalsWhere(snapshot, [project], own)).map(proposalItem),
  };
}
