import { deriveId } from "@/server/contract/ids";
import type {
  AttemptRecord,
  CriterionState,
  JudgementRecord,
  VerificationRecord,
} from "@/server/contract/records/attempt";
import type { Part } from "@/server/contract/records/mission";
import { groupBy } from "@/server/lib/collections";
import { micros } from "@/server/lib/time";
import type { Entry } from "@/server/rules/entry";
import type { Rules } from "@/server/rules/versions";
import type { FinishedTry } from "./parts";
import { checkId, checkName, inRounds, isGrave, isOpen, type Review } from "./reviews";
import type { MissionState } from "./state";

const DETERMINISTIC = ["test", "gate", "integration"];

/** A record that follows from a part of a mission. It speaks with the authority of that part's sender. */
export type Derived<Record = VerificationRecord | JudgementRecord> = { record: Record; from: Entry };

type Weight = "counts" | "inconclusive" | "ignored";

export type FinishedTask = { attempt: Derived<AttemptRecord>; verdicts: Derived[] };

/** Each finished task as an attempt by its owner, with its checks and judgements. An id never changes its meaning. */
export function listFinishedTasks(standing: MissionState, rules: Rules): FinishedTask[] {
  const { mission, entryOf, tries } = standing;
  const reviews = groupBy(inRounds(mission.review).filter(isCheck), ({ task }) => task);
  const runs = (reviews.get(null) ?? []).filter(({ kind }) => DETERMINISTIC.includes(kind));
  const judged = groupBy(mission.mission_decision, ({ task }) => task);
  const latest = mission.task.flatMap((task): FinishedTry[] => {
    const from = entryOf("task", task.key);
    return from ? [{ task, from, try: tries.get(task.key) ?? 1 }] : [];
  });
  const setAside = new Set(rules.checksFollowWork ? standing.setAside : []);
  return [...setAside, ...latest].flatMap((each): FinishedTask[] => {
    const { task, from, try: count } = each;
    if (!task.owner || (task.status !== "completed" && task.status !== "failed")) return [];
    const workItem = `${mission.key}/${task.key}`;
    const attempt: AttemptRecord = {
      type: "attempt",
      project: task.project,
      id: attemptKey(standing, task.key, count),
      occurredAt: task.occurredAt,
      mission: mission.key,
      cohort: {
        resource: mission.head?.resource ?? null,
        capability: task.capability ?? "task",
        agent: task.owner,
        harness: mission.head?.tool ?? null,
        model: task.model,
        config: null,
      },
      title: task.title,
      workItem,
      try: count,
      result: task.status,
      commit: task.commit,
      links: task.links,
    };
    const weigh = (review: Review, earlier: Review[]): Weight => {
      if (setAside.has(each)) return isAdverse(review) ? "counts" : "ignored";
      if (!rules.checksFollowWork || canHaveSeen(review, task, standing)) return "counts";
      // What speaks against a task counts for whoever claims it. A pass may end an earlier failure, and earns nothing.
      if (review.task && (isAdverse(review) || toCriterionState(review) !== "passed")) return "counts";
      return earlier.some(isAdverse) ? "inconclusive" : "ignored";
    };
    const decisions = (judged.get(task.key) ?? []).filter(
      ({ verdict }) => !setAside.has(each) || verdict === "rejected",
    );
    const verdicts = [
      ...deriveVerifications(attempt, [...(reviews.get(task.key) ?? []), ...runs], weigh, standing),
      ...decisions.flatMap((decision) => deriveJudgement(attempt, decision, standing, setAside.has(each))),
    ];
    return [{ attempt: { record: attempt, from }, verdicts }];
  });
}

/** What an agent's token sends is dated by its arrival, so it cannot put its work before a check that it has seen. */
function canHaveSeen(review: Review, task: Part<"task">, { entryOf, takenAt }: MissionState): boolean {
  const [work, check] = [entryOf("task", task.key), entryOf("review", review.key)];
  const checkedAt = micros(review.occurredAt);
  if (review.task) return checkedAt >= (takenAt.get(task.key) ?? 0);
  if (work?.sender.role === "agent") return checkedAt >= work.position;
  // Without a start, a verifier that tells of both at once is taken to mean that they belong together.
  const cameLater = work && check && work.position > check.position;
  const began = task.startedAt ?? (cameLater ? (task.finishedAt ?? task.occurredAt) : null);
  return !began || checkedAt >= micros(began);
}

/** The id of one of a task's attempts: by default, its latest. */
export function attemptKey(
  { mission, tries }: MissionState,
  task: string,
  count = tries.get(task) ?? 1,
): string {
  return `${mission.key}/${task}${count > 1 ? `#${count}` : ""}`;
}

/** A review of a task's contract is of the plan, and says nothing of the work. */
function isCheck({ kind, mode, verdict }: Review): boolean {
  return kind !== "disposition" && mode !== "contract" && verdict !== "pending";
}

function deriveVerifications(
  attempt: AttemptRecord,
  reviews: Review[],
  weigh: (review: Review, earlier: Review[]) => Weight,
  { rounds, entryOf }: MissionState,
): Derived[] {
  const { agent } = attempt.cohort;
  return [...groupBy(reviews, checkId)].flatMap(([check, passes]) =>
    passes.flatMap((review, index) => {
      const from = entryOf("review", review.key);
      const weight = weigh(review, passes.slice(0, index));
      const round = (rounds.get(check) ?? 0) - (passes.length - 1 - index);
      const name = review.task ? checkName(review) : `${checkName(review)} of the mission`;
      const own = review.kind === "self_check" || review.by?.toLowerCase() === agent.toLowerCase();
      const record: VerificationRecord = {
        type: "verification",
        project: attempt.project,
        id: deriveId("check", attempt.id, check, round),
        occurredAt: review.occurredAt,
        mission: attempt.mission,
        attempt: attempt.id,
        round,
        verifier: {
          id: own ? agent : name,
          kind: DETERMINISTIC.includes(review.kind) ? "deterministic" : "model",
        },
        // The details may change from round to round, so only the verdict is required.
        criteria: [
          {
            key: name,
            state: weight === "counts" ? toCriterionState(review) : "inconclusive",
            text: review.summary,
          },
          ...(review.task ? review.criteria : []).map((criterion) => ({ ...criterion, required: false })),
        ],
        issues: (review.task ? review.findings : []).flatMap((finding, at) =>
          finding.severity
            ? {
                key: finding.key ?? String(at + 1),
                severity: finding.severity,
                status: isOpen(finding) ? "open" : finding.status === "accepted" ? "accepted" : "resolved",
                summary: finding.summary,
              }
            : [],
        ),
      };
      return from && weight !== "ignored" ? { record, from } : [];
    }),
  );
}

function isAdverse(review: Review): boolean {
  const blocks =
    review.task !== null && review.findings.some((finding) => isGrave(finding) && isOpen(finding));
  return blocks || toCriterionState(review) === "failed";
}

/** When the mission as a whole fails its check, no one task is to blame, and none is cleared. */
function toCriterionState({ task, verdict, criteria }: Review): CriterionState {
  if (verdict === "failed" || criteria.some(({ state }) => state === "failed"))
    return task ? "failed" : "inconclusive";
  return verdict === "passed" ? "passed" : "inconclusive";
}

function deriveJudgement(
  attempt: AttemptRecord,
  decision: Part<"mission_decision">,
  { entryOf }: MissionState,
  isSetAside: boolean,
): Derived[] {
  const { project, occurredAt, mission, verdict, by, key } = decision;
  const from = entryOf("mission_decision", key);
  if (!verdict || !from) return [];
  // Without the attempt in its id, it judges the try that it first met and no later one. One that is set aside must not use it up.
  return [
    {
      record: {
        type: "judgement",
        project,
        id: isSetAside ? `${from.id}/${attempt.id}` : from.id,
        occurredAt,
        mission,
        attempt: attempt.id,
        verdict,
        by,
      },
      from,
    },
  ];
}
