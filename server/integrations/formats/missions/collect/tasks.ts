import * as z from "zod";
import { parseInput } from "@/server/contract/parse";
import type { TaskStatus } from "@/server/contract/records/mission/work";
import type { Draft, Series } from "@/server/integrations/formats/missions/draft";
import { stem } from "@/server/integrations/formats/missions/folder";
import {
  named,
  Sentences,
  shape,
  vocabulary,
  When,
  Word,
} from "@/server/integrations/formats/missions/values";

const Phase = shape({
  nativeTaskId: Word,
  name: Word,
  subject: Word,
  status: Word,
  owner: Word,
  blockedBy: Sentences,
  startedAt: When,
  completedAt: When,
  deliverables: Sentences,
});
const Progress = shape({
  lastUpdated: When,
  workloadStatus: Word,
  summary: shape({ workloadStatus: Word }).catch({ workloadStatus: null }),
  terminals: named(shape({ nativeTaskId: Word, status: Word, startedAt: When, completedAt: When })),
  phases: named(Phase),
  blockers: Sentences,
});
const Wave = shape({
  agents: named(shape({ name: Word, status: Word, files_created: Sentences.catch([]) })),
});
const Task = shape({
  id: Word,
  subject: Word,
  status: Word,
  owner: Word,
  blockedBy: Sentences,
  metadata: shape({ phaseId: Word, promptFile: Word, completedAt: When, outputs: Sentences }),
});

export const statusOf = vocabulary<Exclude<TaskStatus, "unknown" | "in_review" | "escalated">>({
  pending: "not_started",
  in_progress: "running",
  blocked: "",
  completed: "complete done all_completion_criteria",
  failed: "",
  cancelled: "canceled deleted",
});

export function taskId(name: string): string {
  return name.replace(/^(?:task[- ]?)?#?(?=\d+$)/i, "");
}

export function workerName(name: string | null | undefined): string | undefined {
  return name?.toLowerCase().replace(/[_ ]/g, "-");
}

export function readProgress(draft: Draft, file: string): void {
  const Both = z.unknown().transform((fields) => ({
    ...parseInput(Progress, fields),
    waves: Object.entries(fields ?? {}).flatMap(([name, wave]) =>
      /^wave\d+/i.test(name) ? { name, ...parseInput(Wave, wave) } : [],
    ),
  }));
  const progress = draft.yaml(file, Both);
  if (!progress) return;
  const stated = progress.workloadStatus ?? progress.summary.workloadStatus;
  draft.head = {
    stated,
    status: statusOf(stated) === "completed" ? "complete" : "unknown",
    risks: progress.blockers,
  };
  const keys = new Map(progress.phases.map(([id, { nativeTaskId }]) => [id, taskId(nativeTaskId ?? id)]));
  const terminals = new Map(
    progress.terminals.flatMap(([name, state]) =>
      state.nativeTaskId ? [[taskId(state.nativeTaskId), { name, ...state }]] : [],
    ),
  );
  for (const [id, phase] of progress.phases) {
    const key = keys.get(id) ?? id;
    draft.task(key, {
      file,
      phase: id,
      title: phase.subject ?? phase.name ?? id,
      status: statusOf(phase.status) ?? "unknown",
      stated: phase.status,
      owner: workerName(phase.owner ?? terminals.get(key)?.name),
      dependsOn: phase.blockedBy.map((name) => keys.get(name) ?? taskId(name)),
      outputs: phase.deliverables,
      startedAt: phase.startedAt,
      finishedAt: phase.completedAt,
      at: phase.completedAt ?? phase.startedAt,
    });
  }
  for (const [key, { name, status, startedAt, completedAt }] of terminals) {
    if (draft.get("task", key)) continue;
    draft.task(key, {
      file,
      owner: workerName(name),
      status: statusOf(status) ?? "unknown",
      startedAt,
      finishedAt: completedAt,
      at: completedAt ?? startedAt,
    });
  }
  for (const wave of progress.waves) {
    for (const [id, agent] of wave.agents) {
      const key = draft.get("task", id) ? `${wave.name}/${id}` : id;
      const status = statusOf(agent.status) ?? "unknown";
      draft.task(key, {
        file,
        phase: wave.name,
        title: agent.name,
        owner: workerName(id),
        status,
        stated: agent.status,
        outputs: agent.files_created,
      });
    }
  }
}

/** A list belongs to the workload of its name, or to the one whose prompt a task names, or else to the active one. */
export function readTaskLists(series: Series, lists: string[], active: Draft | undefined): void {
  const drafts = [...series.missions.values()];
  for (const list of lists) {
    const tasks = series.folder.files(list, /^[^.].*\.json$/i).flatMap((file) => {
      const task = series.json(file, Task);
      return task ? [{ file, ...task }] : [];
    });
    const cited = new Set(tasks.flatMap(({ metadata }) => metadata.promptFile?.split("/") ?? []));
    // Ids restart in each list, so two lists that name no workload cannot be merged.
    const draft =
      drafts.find(({ key }) => key === stem(list) || cited.has(key)) ??
      (lists.length === 1 ? active : undefined);
    for (const { file, id, subject, status, owner, blockedBy, metadata } of tasks) {
      const key = taskId(id ?? stem(file));
      (draft ?? series.mission(stem(list), list)).task(key, {
        file,
        title: subject,
        status: statusOf(status) ?? "unknown",
        stated: status,
        owner: workerName(owner),
        phase: metadata.phaseId,
        dependsOn: blockedBy.map(taskId),
        outputs: metadata.outputs,
        finishedAt: metadata.completedAt,
      });
    }
  }
}
