import type { Part } from "@/server/contract/records/mission";
import { REVIEW_MODES } from "@/server/contract/records/mission/checks";
import type { Block } from "@/server/contract/records/mission/document";
import { groupBy } from "@/server/lib/collections";
import { heading, list, section, shown, table, text } from "@/server/reporting/blocks";
import { type Adoption, measureAdoption } from "@/server/rules/missions/adoption";
import { type FinalReview, finalReview } from "@/server/rules/missions/final-review";
import { keepTrueSentences, type Mission } from "@/server/rules/missions/mission";
import { type PhaseGate, phaseGate } from "@/server/rules/missions/phase-gate";
import { currentReviews, type Loop, listLoops, nameSource } from "@/server/rules/missions/reviews";
import { type Recurrence, recurrences } from "@/server/rules/missions/series";
import { mistakeHash } from "@/server/rules/missions/tally";
import { isFinished, missionStatus, tasksInOrder } from "@/server/rules/missions/tasks";
import { type Basis, counted, percent, type Report, words } from "./layout";

const SYSTEMIC_AT = 3;

type Concern = Pick<Part<"concern">, "summary" | "task" | "residual" | "severity" | "disposition"> & {
  flags: string[];
};
type Run = { name: string; kind: string; task: string | null; result: string };

export type ReviewReport = {
  depth: string | null;
  loops: Loop[];
  modesNotRun: string[];
  final: FinalReview | null;
  /** Whether the final review may end, and what stands in the way. Null before it has begun. */
  exit: { met: boolean; obstacles: string[] } | null;
  missingPrerequisites: string[];
  runs: Run[];
  concerns: Concern[];
  phases: PhaseGate[];
  adoption: Adoption | null;
  recurring: Recurrence[];
  learnings: { title: string; confidence: string | null; scope: string[] }[];
  closing: { kind: "execution_summary" | "handover"; completed: string[]; remaining: string[] };
};

export function review({ mission, series }: Basis): Report<ReviewReport> {
  const loops = listLoops(mission);
  const final = finalReview(mission);
  const missingPrerequisites = mission.artifact
    .filter(({ kind, present }) => kind === "prerequisite" && !present)
    .map(({ key }) => key);
  const runs = currentReviews(mission)
    .filter(({ kind }) => kind === "integration" || kind === "test")
    .map(({ key, kind, task, verdict }) => ({
      name: key,
      kind,
      task,
      result: verdict === "inconclusive" ? "unproven" : shown(verdict),
    }));
  const concerns = listConcerns(mission);
  const unsettled = concerns.filter(
    ({ disposition, residual, flags }) =>
      (disposition === "open" && !residual) ||
      disposition === "escalated" ||
      (disposition === "dismissed" && flags.length > 0),
  );
  const obstacles = [
    ...(final?.signOff === "DO NOT SHIP" || final?.signOff === null ? final.reasons : []),
    ...(final?.flags ?? []),
    ...keepTrueSentences([
      [missingPrerequisites.length, `Prerequisites that are missing: ${missingPrerequisites.length}.`],
      [runs.some(({ result }) => result !== "passed"), "An integration check or a proof has not passed."],
      [unsettled.length, `Concerns that are not settled: ${unsettled.length}.`],
    ]),
  ];
  const tasks = tasksInOrder(mission);
  const values: ReviewReport = {
    depth: mission.head?.depth ?? null,
    loops,
    modesNotRun: REVIEW_MODES.filter((mode) => !loops.some((loop) => loop.mode === mode)),
    final,
    exit: final && { met: obstacles.length === 0, obstacles },
    missingPrerequisites,
    runs,
    concerns,
    phases: mission.phase.filter(({ metrics, recommended }) => metrics || recommended).map(phaseGate),
    adoption: measureAdoption(mission),
    recurring: recurrences(series).filter(({ missions }) => missions.includes(mission.key)),
    learnings: mission.proposal
      .filter(({ kind }) => kind === "learning")
      .map(({ title, confidence, scope }) => ({ title, confidence, scope })),
    closing: {
      kind: missionStatus(mission) === "complete" ? "execution_summary" : "handover",
      completed: tasks.filter(({ status }) => status === "completed").map(({ key }) => key),
      remaining: tasks.filter((task) => !isFinished(task) || task.status === "failed").map(({ key }) => key),
    },
  };
  return {
    values,
    blocks: [
      ...finalBlocks(values),
      ...loopBlocks(values),
      ...completionBlocks(values),
      ...learningBlocks(values),
    ],
  };
}

function listConcerns(mission: Mission): Concern[] {
  const alike = groupBy(mission.concern, ({ summary }) => mistakeHash(summary));
  return mission.concern.map(({ summary, task, residual, severity, disposition, requirement }) => ({
    summary,
    task,
    residual,
    severity,
    disposition,
    flags: keepTrueSentences([
      [(alike.get(mistakeHash(summary))?.length ?? 0) >= SYSTEMIC_AT, "It is systemic."],
      [requirement && disposition === "dismissed", `It bears on ${requirement}, so it cannot be dismissed.`],
    ]),
  }));
}

function finalBlocks({ final, exit, missingPrerequisites }: ReviewReport): Block[] {
  const missing = section("Missing prerequisites", list(missingPrerequisites), 3);
  if (!final) return [heading("Final review"), text("Unknown: there has been no final review."), ...missing];
  const { total, statedTotal, verdict, gate, signOff, reasons, scores, findings } = final;
  const misadded =
    statedTotal !== null && statedTotal !== total ? ` The review states ${statedTotal}, which DIFFERS.` : "";
  return [
    heading("Final review"),
    ...list([
      `Sign-off: ${shown(signOff)}. ${reasons.join(" ")}`,
      total === null
        ? "Score: unknown."
        : `Score: ${total} of 70, ${verdict}; gate: ${words(shown(gate))}.${misadded}`,
      exit?.met ? "Exit: every condition is met." : "Exit: escalate.",
    ]),
    ...section("What stands in the way of an exit", list(exit?.obstacles ?? []), 3),
    ...missing,
    ...section(
      "Scores",
      table(
        ["Dimension", "Of 10"],
        scores.map(({ dimension, score }) => [dimension, score]),
      ),
      3,
    ),
    ...section(
      "Findings",
      table(
        ["Severity", "Status", "Source", "Finding"],
        findings.map((each) => [each.severity, each.status, nameSource(each), each.summary]),
      ),
      3,
    ),
  ];
}

function loopBlocks({ loops, modesNotRun, phases }: ReviewReport): Block[] {
  const nameOf = ({ mode, task }: Loop): string => `${mode ?? "no mode stated"}${task ? `, ${task}` : ""}`;
  const rows = loops.map((loop) => [
    nameOf(loop),
    loop.cap === null ? loop.passes : `${loop.passes} of ${loop.cap}`,
    loop.state,
    counted(loop.findings.bySeverity),
    counted(loop.findings.bySource),
  ]);
  return [
    heading("Review loops"),
    ...table(["Loop", "Passes", "Last pass", "Findings", "By source"], rows, "No review is recorded."),
    ...list(
      loops.flatMap((loop) =>
        [
          ...loop.flags,
          ...keepTrueSentences([[loop.qualityDelta !== null, `The score moved by ${loop.qualityDelta}.`]]),
        ].map((flag) => `${nameOf(loop)}: ${flag}`),
      ),
    ),
    ...(modesNotRun.length > 0 ? [text(`No pass is recorded for: ${modesNotRun.join(", ")}.`)] : []),
    ...section(
      "Phase gates",
      table(
        ["Phase", "Stated", "Computed", "Note"],
        phases.map(({ phase, stated, computed, flags }) => [phase, stated, computed, flags.join(" ")]),
      ),
    ),
  ];
}

function completionBlocks({ runs, concerns, closing }: ReviewReport): Block[] {
  return [
    heading("Integration and proofs"),
    ...table(
      ["Check", "Kind", "Result"],
      runs.map(({ name, kind, result }) => [name, kind, result]),
      "Unknown: none is recorded.",
    ),
    heading("Concerns and residuals"),
    ...table(
      ["Kind", "Disposition", "Task", "What"],
      concerns.map(({ residual, disposition, task, summary, flags }) => [
        residual ? "residual" : "concern",
        disposition,
        task ?? "",
        [summary, ...flags].join(" "),
      ]),
      "None is recorded.",
    ),
    heading(closing.kind === "handover" ? "Handover" : "Execution summary"),
    ...list([
      `Completed: ${closing.completed.join(", ") || "no task is recorded as completed"}`,
      `Remaining: ${closing.remaining.join(", ") || "no task is recorded as open"}`,
    ]),
  ];
}

function learningBlocks({ adoption, recurring, learnings }: ReviewReport): Block[] {
  const groups = adoption
    ? {
        "": { all: adoption },
        "pass ": adoption.byPass,
        "severity ": adoption.bySeverity,
        "source ": adoption.bySource,
      }
    : {};
  const rows = Object.entries(groups).flatMap(([by, rates]) =>
    Object.entries<Adoption["byPass"][string]>(rates).map(([name, { changed, total, rate }]) => [
      by + name,
      `${changed} of ${total}`,
      percent(rate),
    ]),
  );
  return [
    heading("Adoption"),
    ...table(
      ["Findings", "Led to a change", "Rate"],
      rows,
      "Unknown: what became of the findings is not recorded.",
    ),
    heading("Learning proposals"),
    ...list(
      [
        ...recurring.map(
          ({ summary, passes, missions }) =>
            `Raised in ${passes} passes (${missions.join(", ")}): ${summary}`,
        ),
        ...learnings.map(({ title, confidence }) => `${title} (confidence: ${shown(confidence)})`),
      ],
      "No finding recurs, and none is proposed.",
    ),
  ];
}
