import type { Part } from "@/server/contract/records/mission";
import { groupBy } from "@/server/lib/collections";
import { checkIntegrity, type Integrity } from "./integrity";
import { keepTrueSentences, type Mission } from "./mission";
import { isFinished, tasksInOrder } from "./tasks";

export type OutputGap = { taskId: string; missing: string[] };
export type Confidence = { level: "high" | "medium" | "low" | "unknown"; reasons: string[] };

export type Collection = {
  integrity: Integrity;
  gaps: OutputGap[];
  confidence: Confidence;
  status: "completed" | "partial" | "blocked";
};

export function collect(mission: Mission): Collection {
  const integrity = checkIntegrity(mission);
  const gaps = outputGaps(mission);
  const whole =
    mission.task.length > 0 &&
    gaps.length === 0 &&
    !mission.head?.unread.length &&
    mission.task.every((task) => isFinished(task) && task.status !== "failed");
  const status = integrity.mismatches.length > 0 ? "blocked" : whole ? "completed" : "partial";
  return { integrity, gaps, confidence: rateConfidence(mission, integrity, gaps), status };
}

/** What workers wrote about their tasks: output files and handoffs. */
export function listOutputs(mission: Mission): (Part<"artifact"> | Part<"handoff">)[] {
  return [
    ...mission.artifact.filter(({ kind, present }) => kind === "output" && present),
    ...mission.handoff,
  ];
}

/** A completed task owes one output, and whatever it declared. A declared path that nobody looked for is no gap. */
export function outputGaps(mission: Mission): OutputGap[] {
  const outputs = groupBy(listOutputs(mission), ({ task }) => task);
  const absent = new Set(mission.artifact.filter(({ present }) => !present).map(({ key }) => key));
  return tasksInOrder(mission)
    .filter(({ status }) => status === "completed")
    .map(({ key, outputs: declared }) => ({
      taskId: key,
      missing: [...(outputs.has(key) ? [] : ["output"]), ...declared.filter((path) => absent.has(path))],
    }))
    .filter(({ missing }) => missing.length > 0);
}

function rateConfidence(mission: Mission, integrity: Integrity, gaps: OutputGap[]): Confidence {
  if (integrity.mismatches.length > 0) {
    return { level: "low", reasons: [`Files that fail their manifest: ${integrity.mismatches.length}.`] };
  }
  if (listOutputs(mission).length === 0) {
    if (mission.task.length > 0)
      return { level: "medium", reasons: ["Progress is recorded, but there is no output."] };
    return mission.artifact.some(({ kind }) => kind === "commit")
      ? { level: "low", reasons: ["There are only commits to go by."] }
      : { level: "unknown", reasons: ["There is no output, task or commit."] };
  }
  const doubts = keepTrueSentences([
    [gaps.length, `Completed tasks that lack an output: ${gaps.length}.`],
    [integrity.rate === null, "There is no manifest, so no output is verified."],
    [
      integrity.rate !== null && integrity.state !== "verified",
      `Outputs not verified: ${integrity.unverified.length}.`,
    ],
    [mission.head?.unread.length, "Some files could not be read."],
  ]);
  return doubts.length > 0
    ? { level: "medium", reasons: doubts }
    : { level: "high", reasons: ["Every completed task has an output, and each matches its manifest."] };
}
