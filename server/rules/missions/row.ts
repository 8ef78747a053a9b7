import assert from "node:assert/strict";
import type { MissionRow, Watch } from "@/db/schema/missions";
import { ids } from "@/server/contract/ids";
import { reasonsWhere } from "@/server/contract/reasons";
import type { PartType } from "@/server/contract/records/mission";
import type { Overview } from "@/server/contract/records/mission/state";
import { distinct } from "@/server/lib/collections";
import { micros } from "@/server/lib/time";
import type { Entry } from "@/server/rules/entry";
import { debtOf, gapsOf, gravestFirst } from "./debt";
import { finalReview } from "./final-review";
import { describeMismatch, integrityOf } from "./integrity";
import { countBy, lastActivity, type Mission } from "./mission";
import type { Standing } from "./standing";
import { tallyOf } from "./tally";
import { blockersOf, conflictsOf, describeBlocker, lastMoves, statusOf, tasksInOrder } from "./tasks";

const TITLE_LENGTH_MAX = 120;

export function rowOf(history: Entry[], standing: Standing): MissionRow {
  const last = history.at(-1);
  assert(last, "a mission without an entry");
  const { mission, reading } = standing;
  const { key, head } = mission;
  const status = statusOf(mission);
  const overview = overviewOf(mission);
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
      sources_conflict: conflictsOf(mission).length > 0,
    }),
    overview,
    tally: tallyOf(mission),
    watch: watchOf(standing),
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

function overviewOf(mission: Mission): Overview {
  const gaps = gapsOf(mission);
  return {
    tasks: {
      total: mission.task.length,
      byStatus: countBy(mission.task, ({ status }) => status),
      blocked: blockersOf(mission).length,
    },
    debt: debtOf(mission),
    gaps: gaps && {
      delivered: gaps.delivered.length,
      partial: gaps.partial.length,
      missing: gaps.missing.length,
      closureRatio: gaps.closureRatio,
    },
    integrity: integrityOf(mission).state,
    signOff: finalReview(mission)?.signOff ?? null,
    partial: Boolean(mission.head?.unread.length),
  };
}

function watchOf({ mission, entryOf }: Standing): Watch {
  const entry = (type: PartType, key: string): string | null => entryOf(type, key)?.id ?? null;
  const moves = lastMoves(mission);
  const running = mission.head?.status !== "complete";
  const tasks = running ? tasksInOrder(mission) : [];
  const movedAt = (key: string): number => micros(moves.get(key) ?? "");
  const asked = running ? mission.review.filter(({ verdict }) => verdict === "pending") : [];
  return {
    blockers: blockersOf(mission).map((blocker) => ({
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
    mismatches: integrityOf(mission).mismatches.map((mismatch) => ({
      key: mismatch.file,
      text: describeMismatch(mismatch),
      entry: entry("artifact", mismatch.file) ?? entry("manifest", mismatch.manifest),
    })),
  };
}
