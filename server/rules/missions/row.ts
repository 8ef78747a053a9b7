import assert from "node:assert/strict";
import type { MissionRow, Watch } from "@/db/schema/missions";
import { ids } from "@/server/contract/ids";
import { reasonsWhere } from "@/server/contract/reasons";
import type { PartType } from "@/server/contract/records/mission";
import type { Overview, Shortfall } from "@/server/contract/records/mission/state";
import { distinct } from "@/server/lib/collections";
import { micros } from "@/server/lib/time";
import type { Entry } from "@/server/rules/entry";
import { outputGaps } from "./collection";
import { gravestFirst, summarizeDebt, summarizeGaps } from "./debt";
import { finalReview } from "./final-review";
import { checkIntegrity, describeMismatch } from "./integrity";
import { countBy, lastActivity, type Mission } from "./mission";
import type { MissionState } from "./state";
import { tallyMission } from "./tally";
import {
  describeBlocker,
  lastMoves,
  listBlockers,
  listConflicts,
  missionStatus,
  tasksInOrder,
} from "./tasks";

const TITLE_LENGTH_MAX = 120;

export function deriveMissionRow(history: Entry[], standing: MissionState): MissionRow {
  const last = history.at(-1);
  assert(last, "a mission without an entry");
  const { mission, reading } = standing;
  const { key, head } = mission;
  const status = missionStatus(mission);
  const overview = summarizeMission(mission);
  const active = lastActivity(mission) ?? mission.claim.at(-1)?.occurredAt;
  return {
    id: last.subject,
    project: last.project,
    key,
    revision: distinct(history.map(({ position }) => position)).length,
    seriesId: ids.series(last.project, head?.series ?? null),
    series: head?.series ?? null,
    title: brief(head?.title || key),
    tool: head?.tool ?? null,
    resource: head?.resource ?? null,
    status,
    retracted: !active,
    updatedAt: Math.min(active ? micros(active) : Infinity, last.position),
    reasons: reasonsWhere({
      integrity_mismatch: !["verified", "unverified"].includes(overview.integrity),
      [`mission_${status}` as const]: true,
      mission_partial: overview.partial,
      sources_conflict: listConflicts(mission).length > 0,
    }),
    overview,
    gaps: rateGaps(overview),
    debt: overview.debt ? (overview.debt.open > 0 ? "open" : "none") : "unknown",
    tally: tallyMission(mission),
    watch: listWatched(standing),
    reading: reading ? { id: reading.body.id, entry: reading.id } : null,
    entry: last.id,
  };
}

/** Some tools have only the whole request for a title. */
function brief(title: string): string {
  const letters = [...title];
  return letters.length > TITLE_LENGTH_MAX
    ? `${letters.slice(0, TITLE_LENGTH_MAX).join("").trimEnd()}…`
    : title;
}

function summarizeMission(mission: Mission): Overview {
  const gaps = summarizeGaps(mission);
  return {
    tasks: {
      total: mission.task.length,
      byStatus: countBy(mission.task, ({ status }) => status),
      blocked: listBlockers(mission).length,
      lackingOutput: outputGaps(mission).length,
    },
    debt: summarizeDebt(mission),
    gaps: gaps && {
      delivered: gaps.delivered.length,
      partial: gaps.partial.length,
      missing: gaps.missing.length,
      closureRatio: gaps.closureRatio,
    },
    integrity: checkIntegrity(mission).state,
    signOff: finalReview(mission)?.signOff ?? null,
    partial: Boolean(mission.head?.unread.length),
  };
}

/** Only an assessment can say that nothing is missing. */
function rateGaps({ gaps, tasks }: Overview): Shortfall {
  if (tasks.lackingOutput > 0 || gaps?.partial || gaps?.missing) return "open";
  return gaps?.delivered ? "none" : "unknown";
}

function listWatched({ mission, entryOf }: MissionState): Watch {
  const entry = (type: PartType, key: string): string | null => entryOf(type, key)?.id ?? null;
  const moves = lastMoves(mission);
  const running = mission.head?.status !== "complete";
  const tasks = running ? tasksInOrder(mission) : [];
  const movedAt = (key: string): number => micros(moves.get(key) ?? "");
  const asked = running ? mission.review.filter(({ verdict }) => verdict === "pending") : [];
  return {
    blockers: listBlockers(mission).map((blocker) => ({
      key: blocker.task,
      text: describeBlocker(blocker),
      entry: entry("task", blocker.task),
      waiting: blocker.kind === "waiting",
    })),
    underWay: tasks
      .filter(({ status }) => status === "in_progress")
      .map(({ key }) => ({ key, text: key, entry: entry("task", key), movedAt: movedAt(key) })),
    awaitedReviews: [
      ...tasks
        .filter(({ key, status }) => status === "in_review" && !asked.some(({ task }) => task === key))
        .map(({ key }) => ({ key, text: key, entry: entry("task", key), askedAt: movedAt(key) })),
      ...asked.map(({ key, task, occurredAt }) => ({
        key,
        text: task ?? key,
        entry: entry("review", key),
        askedAt: micros(occurredAt),
      })),
    ],
    graveDebt: gravestFirst(mission.debt).flatMap(({ key, title, severity, status }) =>
      status === "open" && (severity === "critical" || severity === "high")
        ? { key, text: `${key}: ${title}`, entry: entry("debt", key), severity }
        : [],
    ),
    mismatches: checkIntegrity(mission).mismatches.map((mismatch) => ({
      key: mismatch.file,
      text: describeMismatch(mismatch),
      entry: entry("artifact", mismatch.file) ?? entry("manifest", mismatch.manifest),
    })),
  };
}
