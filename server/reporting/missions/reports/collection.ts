import type { Block } from "@/server/contract/records/mission/document";
import { distinct, groupBy } from "@/server/lib/collections";
import { heading, list, section, table, text } from "@/server/reporting/blocks";
import { type Collection, collect, listOutputs } from "@/server/rules/missions/collection";
import { describeMismatch, type Integrity } from "@/server/rules/missions/integrity";
import { countBy, keepTrueSentences, type Mission, ratio } from "@/server/rules/missions/mission";
import {
  type Blocker,
  describeBlocker,
  isFinished,
  listBlockers,
  tasksInOrder,
} from "@/server/rules/missions/tasks";
import { type Basis, percent, type Report, words } from "./layout";

type TaskLine = {
  id: string;
  subject: string | null;
  owner: string | null;
  status: string;
  summary: string | null;
  outputs: string[];
};
type Idle = { task: string; kind: "in_progress" | "unstarted" | "ready_but_pending" };

export type CollectionReport = Omit<Collection, "status"> & {
  summary: { total: number; byStatus: Record<string, number> };
  tasks: TaskLine[];
  deliverables: {
    file: string;
    type: string;
    task: string | null;
    by: string | null;
    summary: string | null;
  }[];
  outputsWithoutTask: string[];
  blockers: Blocker[];
  idle: Idle[];
  alignment: { ratio: number; label: string } | null;
  nextSteps: string[];
  handoff: {
    skill: "collect";
    workload_slug: string;
    status: Collection["status"];
    report_path: string | null;
    next_action: { skill: string; arguments: string; required: boolean; reason: string };
  };
};

export function collection({ mission }: Basis): Report<CollectionReport> {
  const { status, ...collected } = collect(mission);
  const outputs = groupBy(listOutputs(mission), ({ task }) => task);
  const known = new Set<string | null>(mission.task.map(({ key }) => key));
  const blockers = listBlockers(mission);
  const aligned = ratio(mission.task.length - collected.gaps.length, mission.task.length);
  const nextSteps = listSteps(mission, { status, ...collected }, blockers);
  const values: CollectionReport = {
    summary: { total: mission.task.length, byStatus: countBy(mission.task, (task) => task.status) },
    tasks: tasksInOrder(mission).map(({ key, title, owner, status }) => ({
      id: key,
      subject: title,
      owner,
      status,
      summary: outputs.get(key)?.find(({ summary }) => summary)?.summary ?? null,
      outputs: outputs.get(key)?.map((output) => output.key) ?? [],
    })),
    deliverables: [
      ...mission.artifact.filter(
        ({ kind, present }) => present && !["prerequisite", "context", "discussion"].includes(kind),
      ),
      ...mission.manifest.map((manifest) => ({ ...manifest, kind: "manifest", by: null, summary: null })),
      ...mission.handoff.map((handoff) => ({ ...handoff, kind: "handoff" })),
    ]
      .filter(
        ({ kind, key }) => kind === "manifest" || !mission.manifest.some((manifest) => manifest.key === key),
      )
      .map(({ key, kind, task, by, summary }) => ({ file: key, type: kind, task, by, summary })),
    outputsWithoutTask: listOutputs(mission)
      .filter(({ task }) => !known.has(task))
      .map(({ key }) => key),
    ...collected,
    blockers,
    idle: idleTasks(mission, blockers),
    alignment:
      aligned === null
        ? null
        : {
            ratio: aligned,
            label: aligned >= 0.95 ? "fully aligned" : aligned >= 0.8 ? "mostly aligned" : "misaligned",
          },
    nextSteps,
    handoff: {
      skill: "collect",
      workload_slug: mission.key,
      status,
      report_path: mission.claim.find(({ report }) => report === "collection")?.file ?? null,
      next_action: {
        skill: "/synthesis",
        arguments: `--workload ${mission.key}`,
        required: status !== "blocked",
        reason: nextSteps.join(" "),
      },
    },
  };
  return { values, blocks: layOut(values) };
}

function idleTasks(mission: Mission, blockers: Blocker[]): Idle[] {
  const blocked = new Set(blockers.map(({ task }) => task));
  return tasksInOrder(mission).flatMap(({ key, status, dependsOn }): Idle[] => {
    if (status === "in_progress") return [{ task: key, kind: status }];
    if (status !== "pending" || blocked.has(key)) return [];
    return [{ task: key, kind: dependsOn.length === 0 ? "unstarted" : "ready_but_pending" }];
  });
}

function listSteps(
  mission: Mission,
  { integrity, gaps, confidence }: Collection,
  blockers: Blocker[],
): string[] {
  if (integrity.mismatches.length > 0) {
    return [
      `Do not go on to synthesis. Restore or deliver again: ${distinct(integrity.mismatches.map(({ file }) => file)).join(", ")}.`,
    ];
  }
  const keys = (tasks: { key: string }[]): string => tasks.map(({ key }) => key).join(", ");
  const unfinished = tasksInOrder(mission).filter((task) => !isFinished(task));
  const failed = mission.task.filter(({ status }) => status === "failed");
  const stuck = new Set(blockers.flatMap(({ task, kind }) => (kind === "waiting" ? [] : task)));
  const awaited = unfinished.filter(({ key }) => !stuck.has(key));
  if (awaited.length > 0 && awaited.length === mission.task.length) {
    return [`No task is completed yet. Wait for: ${keys(awaited)}.`];
  }
  return keepTrueSentences([
    [stuck.size, `Unblock the tasks that cannot go on: ${[...stuck].join(", ")}.`],
    [awaited.length, `Wait for the unfinished tasks: ${keys(awaited)}.`],
    [failed.length, `Redo the failed tasks: ${keys(failed)}.`],
    [gaps.length, `Ask for the missing outputs of: ${gaps.map(({ taskId }) => taskId).join(", ")}.`],
    [confidence.level === "high" && unfinished.length + failed.length === 0, "Go on to synthesis."],
    [confidence.level === "medium", "Review the outputs before synthesis."],
    [
      ["low", "unknown"].includes(confidence.level),
      "There is too little to go by. Check that the workers wrote their outputs.",
    ],
  ]);
}

function integrityBlocks({ state, verified, total, rate, mismatches, unverified }: Integrity): Block[] {
  if (rate === null && mismatches.length === 0)
    return [text("Unverified: no manifest lists an output to check.")];
  return [
    text(
      `${state === "verified" ? "All clear" : `Not clear (${words(state)})`}: ${verified} of ${total} files match their manifest (${percent(rate)}).`,
    ),
    ...list([
      ...mismatches.map(
        (each) =>
          `${each.severity.toUpperCase()}: ${describeMismatch(each)}. Expected ${each.expected ?? "no hash"}, found ${each.actual ?? "none"}.`,
      ),
      ...unverified.map((path) => `Unverified: ${path}`),
    ]),
  ];
}

function layOut(values: CollectionReport): Block[] {
  const { summary, tasks, gaps, confidence } = values;
  const { next_action, ...handoff } = values.handoff;
  const yaml = (fields: object, indent: string): string[] =>
    Object.entries(fields).map(([name, value]) => `${indent}${name}: ${JSON.stringify(value)}`);
  const lines = tasks.map(({ id, subject, status }) => ({
    text: `Task #${id}${subject ? `: ${subject}` : ""}${status === "completed" ? "" : ` (${words(status)})`}`,
    checked: status === "completed",
  }));
  const counts = { completed: 0, in_progress: 0, pending: 0, ...summary.byStatus };
  const title = (status: string): string => words(status).replace(/\b\w/g, (letter) => letter.toUpperCase());
  return [
    heading("Summary"),
    ...list([
      ...(summary.total === 0
        ? ["Total Tasks: unknown"]
        : [
            `Total Tasks: ${summary.total}`,
            ...Object.entries(counts).map(([status, count]) => `${title(status)}: ${count}`),
          ]),
      `Confidence: ${confidence.level}. ${confidence.reasons.join(" ")}`,
      ...(counts.completed > 0
        ? [
            `Completed tasks that have all their outputs: ${counts.completed - gaps.length} of ${counts.completed}`,
          ]
        : []),
    ]),
    heading("Completion Status"),
    lines.length > 0 ? { block: "list", items: lines } : text("No task is recorded."),
    ...section(
      "Task summaries",
      list(tasks.flatMap(({ id, summary }) => (summary ? `Task #${id}: ${summary}` : []))),
      3,
    ),
    heading("Deliverables"),
    ...table(
      ["File", "Type", "Task"],
      values.deliverables.map(({ file, type, task, summary }) => [
        type === "commit" ? `${file} ${summary}` : file,
        type,
        task ?? "",
      ]),
      "None was found.",
    ),
    ...section("Outputs without a task", list(values.outputsWithoutTask), 3),
    ...section("Integrity Check", integrityBlocks(values.integrity)),
    heading("Blockers"),
    ...list(
      [
        ...values.blockers.map(describeBlocker),
        ...values.idle.map(({ task, kind }) => `${task} is ${words(kind)}`),
      ],
      "No task is held up.",
    ),
    heading("Gaps Detected"),
    ...list(
      gaps.map(({ taskId, missing }) => `Task #${taskId} lacks: ${missing.join(", ")}`),
      counts.completed > 0 ? "None among the completed tasks." : "Unknown: no task is completed.",
    ),
    ...section("Next Steps", list(values.nextSteps)),
    heading("Handoff"),
    {
      block: "code",
      language: "yaml",
      text: ["handoff:", ...yaml(handoff, "  "), "  next_action:", ...yaml(next_action, "    ")].join("\n"),
    },
  ];
}
