import { sha256 } from "@/server/contract/ids";
import { REVIEW_MODES, type ReviewKind } from "@/server/contract/records/mission/checks";
import type { LessonKind } from "@/server/contract/records/mission/lessons";
import type { Mark, Tally } from "@/server/contract/records/mission/state";
import type { Track } from "@/server/contract/records/mission/work";
import { distinct, groupBy, sortBy } from "@/server/lib/collections";
import { listLessons, plainName, writtenReflection } from "./lessons";
import { listEvents, type Mission } from "./mission";
import type { Review } from "./reviews";

/** No signal looks further back than this. */
const WINDOW_MAX = 10;
const LOW_CONFIDENCE = 2;
const CONTRADICTIONS = 3;
const QUOTE_LENGTH_MAX = 200;

/** What a mission adds to its series. */
export function tallyMission(mission: Mission): Tally {
  const lessons = listLessons(mission);
  const targets = (kind: LessonKind): string[] =>
    distinct(lessons.filter((lesson) => lesson.kind === kind).map(({ target }) => plainName(target)));
  const reflection = writtenReflection(mission);
  const began = mission.head?.startedAt ?? mission.head?.occurredAt;
  return {
    mission: mission.key,
    at: reflection?.occurredAt ?? began ?? mission.task[0]?.occurredAt ?? "",
    ...signalSources(mission),
    skipped: reflection ? reflection.adversarialReview === "skipped" : null,
    skills: targets("skill_improvement"),
    roles: targets("missing_specialist"),
    escalators: distinct(
      mission.handoff.map(({ status, by }) => (status === "escalated" && by ? plainName(by) : null)),
    ),
    findings: tallyFindings(mission),
  };
}

function signalSources(mission: Mission): Pick<Tally, Track> {
  const checks = (kind: ReviewKind): Review[] =>
    mission.review.filter((review) => review.kind === kind && review.verdict !== "pending");
  const events = listEvents(mission);
  const entries = mission.memory.flatMap((memory) => memory.items);
  const tracked = <Value>(track: Track, seen: boolean, value: Value): Value | null =>
    (mission.head?.tracks?.includes(track) ?? seen) ? value : null;
  const marks = (list: [at: string, key: string, hit: boolean][]): Mark[] =>
    sortBy(list, ([at, key]) => [at, key])
      .slice(-WINDOW_MAX)
      .map(([at, key, hit]) => ({ at, key, hit }));

  const reviewed = new Set(
    checks("review")
      .filter(({ verdict }) => verdict !== "unavailable")
      .map(({ task }) => task),
  );
  const gated = new Set([...checks("gate"), ...checks("verdict")].map(({ task }) => task));
  // A task that has not yet come to its review does not lack one.
  const due = mission.task.filter(
    ({ key, status }) =>
      gated.has(key) || !["pending", "in_progress", "in_review", "cancelled"].includes(status),
  );
  const approved = new Set<string | null>();
  const revalidated = new Set<string | null>();
  for (const { kind, task } of events) {
    if (kind === "approved") approved.add(task);
    if (kind === "revalidated" && approved.has(task)) revalidated.add(task);
  }
  const begun = mission.task.filter(({ key, status }) => status !== "pending" || approved.has(key));
  const selfChecks = checks("self_check").filter(({ confidence }) => confidence !== null);
  const failures = checks("gate").flatMap(({ verdict, blocking }) =>
    verdict === "passed" ? [] : distinct(blocking),
  );
  const debt = (status: string): number => mission.debt.filter((item) => item.status === status).length;
  return {
    reviews: tracked(
      "reviews",
      reviewed.size > 0,
      marks(due.map(({ occurredAt, key }) => [occurredAt, key, !reviewed.has(key)])),
    ),
    revalidations: tracked(
      "revalidations",
      approved.size > 0,
      marks(begun.map(({ occurredAt, key }) => [occurredAt, key, revalidated.has(key)])),
    ),
    verdicts: tracked(
      "verdicts",
      checks("verdict").length > 0,
      marks(checks("verdict").map(({ occurredAt, key, verdict }) => [occurredAt, key, verdict === "failed"])),
    ),
    confidence: tracked(
      "confidence",
      selfChecks.length > 0,
      marks(
        selfChecks.map(({ occurredAt, key, confidence }) => [
          occurredAt,
          key,
          Number(confidence) <= LOW_CONFIDENCE,
        ]),
      ),
    ),
    gates: tracked("gates", checks("gate").length > 0, { run: checks("gate").length, failures }),
    debt: tracked("debt", mission.debt.length > 0, {
      accepted: debt("accepted"),
      resolved: debt("resolved"),
    }),
    memory: tracked("memory", mission.memory.length > 0, {
      at: mission.memory.at(-1)?.occurredAt ?? "",
      unused: entries.filter(({ reuses }) => reuses === 0).length,
      contradicted: entries.filter(
        ({ state, contradictions }) => state === "stable" && (contradictions ?? 0) >= CONTRADICTIONS,
      ).length,
    }),
  };
}

/** The same mistake in another file, line or identifier has the same hash. */
export function mistakeHash(description: string): string {
  const masked = description
    .replace(/`[^`]*`|"[^"]*"|(?<!\w)'[^']*'/g, "<id>")
    .split(/\s+/)
    .map((word) => (/\w\/\w|\w\.[a-z]{1,4}(?::\d|\W*$)/i.test(word) ? "<path>" : word))
    .join(" ")
    .replace(/\b(?:lines? |L)\d+(?:-\d+)?/gi, "<line>")
    .replace(/\b(?=[a-f]*\d)[0-9a-f]{7,}\b/gi, "<hex>");
  return sha256(masked.toLowerCase().trim().replace(/\.$/, "")).slice(0, 16);
}

function tallyFindings(mission: Mission): Tally["findings"] {
  const raised = mission.review
    // A reconciliation repeats what it settles.
    .filter(
      ({ kind, mode, tier }) =>
        kind === "review" && REVIEW_MODES.includes(mode ?? "") && tier !== "reconciliation",
    )
    .flatMap(({ key, findings }) => findings.map(({ summary }) => ({ pass: key, summary })));
  return [...groupBy(raised, ({ summary }) => mistakeHash(summary))].map(([hash, hits]) => ({
    hash,
    summary: [...(hits[0]?.summary ?? "")].slice(0, QUOTE_LENGTH_MAX).join(""),
    passes: distinct(hits.map(({ pass }) => pass)).length,
  }));
}
