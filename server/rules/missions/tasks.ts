import type { Part } from "@/server/contract/records/mission";
import type { MissionStatus } from "@/server/contract/records/mission/work";
import { groupBy, sortBy } from "@/server/lib/collections";
import { keepTrueSentences, latest, listEvents, type Mission, naturalSortKey } from "./mission";
import { currentReviews } from "./reviews";

type Task = Part<"task">;

export type Blocker = {
  task: string;
  /** `stopped`: it says so itself. `stranded`: what it needs will never come. `waiting`: that may still come. */
  kind: "stopped" | "stranded" | "waiting";
  on: string[];
};

export function isFinished(task: Task): boolean {
  return ["completed", "failed", "cancelled"].includes(task.status);
}

export function tasksInOrder(mission: Mission): Task[] {
  return sortBy(mission.task, (task) => [naturalSortKey(task.key)]);
}

/** A finished task keeps its dependencies, so only an unfinished one can be blocked by them. */
export function listBlockers(mission: Mission): Blocker[] {
  const completed = new Set(
    mission.task.filter((task) => task.status === "completed").map((task) => task.key),
  );
  const reachable = reachableTasks(mission.task);
  return tasksInOrder(mission).flatMap((task): Blocker[] => {
    if (isFinished(task)) return [];
    const on = task.dependsOn.filter((key) => !completed.has(key));
    if (task.status === "blocked" || task.status === "escalated")
      return [{ task: task.key, kind: "stopped", on }];
    return on.length === 0
      ? []
      : [{ task: task.key, kind: reachable.has(task.key) ? "waiting" : "stranded", on }];
  });
}

/** The tasks that can still be completed: none behind an unknown, failed or cancelled task, and none in a cycle. */
function reachableTasks(tasks: Task[]): Set<string> {
  const open = tasks.filter((task) => !isFinished(task));
  const needs = new Map(open.map((task) => [task.key, new Set(task.dependsOn)]));
  const edges = open.flatMap((task) => task.dependsOn.map((on) => ({ on, key: task.key })));
  const dependents = groupBy(edges, (edge) => edge.on);
  const ready = tasks.filter((task) => task.status === "completed" || needs.get(task.key)?.size === 0);
  const reachable = new Set(ready.map((task) => task.key));
  for (const done of reachable) {
    for (const { key } of dependents.get(done) ?? []) {
      needs.get(key)?.delete(done);
      if (needs.get(key)?.size === 0) reachable.add(key);
    }
  }
  return reachable;
}

export function describeBlocker({ task, kind, on }: Blocker): string {
  if (kind === "stopped") return `${task} has stopped and needs a person`;
  return `${task} waits for ${on.join(", ")}${kind === "stranded" ? ", which cannot finish" : ""}`;
}

/** A stated status stands, unless a blocker belies it. Without one, the tasks decide. */
export function missionStatus(mission: Mission): MissionStatus {
  const stated = mission.head?.status ?? "unknown";
  if (stated === "complete") return stated;
  if (listBlockers(mission).some(({ kind }) => kind !== "waiting")) return "blocked";
  const known = mission.task.filter((task) => task.status !== "unknown");
  const started = known.some((task) => task.status !== "pending");
  if (stated === "planned" && started) return "active";
  if (stated !== "unknown" || known.length === 0) return stated;
  if (mission.task.every(isFinished)) return "complete";
  return started ? "active" : "planned";
}

/** By task, the last time that anything was recorded of it. */
export function lastMoves(mission: Mission): Map<string, string> {
  const moves = [
    ...mission.task.map((task) => ({ task: task.key, at: task.occurredAt })),
    ...[...mission.review, ...mission.handoff, ...mission.artifact].map(({ task, occurredAt }) => ({
      task,
      at: occurredAt,
    })),
    ...listEvents(mission),
  ];
  const byTask = groupBy(moves, (move) => move.task);
  return new Map(
    mission.task.map(({ key, occurredAt }) => [
      key,
      latest(byTask.get(key)?.map(({ at }) => at) ?? []) ?? occurredAt,
    ]),
  );
}

/** Where one source contradicts another. Neither is dropped. */
export function listConflicts(mission: Mission): string[] {
  const failed = groupBy(
    currentReviews(mission).filter(({ kind, verdict }) => verdict === "failed" && kind !== "self_check"),
    (review) => review.task,
  );
  const handoffs = new Map(mission.handoff.map((handoff) => [handoff.task, handoff.status]));
  const unfinished = mission.task.filter((task) => !isFinished(task) && task.status !== "unknown");
  const completed = tasksInOrder(mission).filter((task) => task.status === "completed");
  return [
    ...keepTrueSentences([
      [
        mission.head?.status === "complete" && unfinished.length > 0,
        `The mission ended without finishing ${unfinished.map((task) => task.key).join(", ")}.`,
      ],
      [
        completed.length > 0 && completed.length === mission.task.length && failed.get(null)?.some(isRun),
        "Every task is completed, but the mission's verification failed.",
      ],
    ]),
    ...completed.flatMap(({ key }) => {
      const reviewers = failed.get(key)?.map((review) => review.by ?? review.kind);
      const handoff = handoffs.get(key) ?? "unknown";
      return keepTrueSentences([
        [reviewers, `${key} is completed, but its last check by ${reviewers?.join(", ")} failed.`],
        [!["done", "unknown"].includes(handoff), `${key} is completed, but its handoff says ${handoff}.`],
      ]);
    }),
  ];
}

function isRun({ kind }: Part<"review">): boolean {
  return kind === "test" || kind === "integration";
}
