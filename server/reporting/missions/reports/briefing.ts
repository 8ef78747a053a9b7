import type { ReviewKind } from "@/server/contract/records/mission/checks";
import type { Signal } from "@/server/contract/records/mission/state";
import { distinct, groupBy } from "@/server/lib/collections";
import { heading, list, table, text } from "@/server/reporting/blocks";
import { gravestFirst, summarizeDebt } from "@/server/rules/missions/debt";
import { latest, type Mission } from "@/server/rules/missions/mission";
import { currentReviews } from "@/server/rules/missions/reviews";
import {
  describeBlocker,
  isFinished,
  listBlockers,
  listConflicts,
  missionStatus,
  tasksInOrder,
} from "@/server/rules/missions/tasks";
import { type Basis, type Report, when } from "./layout";
import { type Happening, listDecisions } from "./summary";

type Finished = {
  task: string;
  title: string | null;
  status: string;
  gate: string | null;
  verdict: string | null;
};

export type Briefing = {
  status: string;
  finished: Finished[];
  unfinished: number;
  openDebt: { key: string; title: string; severity: string | null }[] | null;
  since: string | null;
  decisions: Happening[];
  risks: string[];
  signals: Signal[];
};

export function briefing(basis: Basis): Report<Briefing> {
  const { mission } = basis;
  const status = missionStatus(mission);
  const finished = finishedTasks(mission);
  const open = gravestFirst(mission.debt).filter((item) => item.status === "open");
  const openDebt =
    summarizeDebt(mission) && open.map(({ key, title, severity }) => ({ key, title, severity }));
  const since = basis.since ?? previousBriefing(mission);
  const decisions = listDecisions(mission).filter(({ at }) => !since || (at ?? "") > since);
  const risks = listRisks(mission);
  const signals = basis.signals.filter(({ triggered }) => triggered);
  const unknown = basis.signals.filter(({ value }) => value === null).length;
  return {
    values: {
      status,
      finished,
      unfinished: mission.task.length - finished.length,
      openDebt,
      since,
      decisions,
      risks,
      signals,
    },
    blocks: [
      text(`Status: ${status}. Tasks finished: ${finished.length} of ${mission.task.length}.`),
      heading("Finished tasks"),
      ...table(
        ["Task", "Title", "Status", "Gate", "Verdict"],
        finished.map(({ task, title, status, gate, verdict }) => [task, title ?? "", status, gate, verdict]),
        "No task is recorded as finished.",
      ),
      heading("Open debt"),
      ...table(
        ["Item", "Severity", "Title"],
        (openDebt ?? []).map(({ key, severity, title }) => [key, severity, title]),
        openDebt ? "None is open." : "Unknown: there is no debt register.",
      ),
      heading(since ? `Decisions since ${when(since)}` : "Decisions"),
      ...list(
        decisions.map(({ at, what }) => `${when(at)}: ${what}`),
        "None is recorded.",
      ),
      heading("Risks"),
      ...list(risks, "None is recorded."),
      heading("Signals"),
      ...list(
        signals.map(({ name, detail, mandatory_response }) => `${name}: ${detail} ${mandatory_response}`),
        `None is triggered. Not measured: ${unknown} of ${basis.signals.length}.`,
      ),
    ],
  };
}

function finishedTasks(mission: Mission): Finished[] {
  const reviews = groupBy(currentReviews(mission), ({ task }) => task);
  return tasksInOrder(mission)
    .filter(isFinished)
    .map(({ key, title, status }) => {
      const verdictOf = (kind: ReviewKind): string | null =>
        distinct(
          reviews.get(key)?.map((review) => (review.kind === kind ? review.verdict : null)) ?? [],
        ).join(", ") || null;
      return {
        task: key,
        title,
        status,
        gate: verdictOf("gate") ?? verdictOf("test"),
        verdict: verdictOf("verdict") ?? verdictOf("review"),
      };
    });
}

/** A briefing that no decision or task has followed stands where this one does, so it is not the previous one. */
function previousBriefing(mission: Mission): string | null {
  const end =
    latest(
      [...listDecisions(mission), ...mission.task.map(({ occurredAt }) => ({ at: occurredAt }))].map(
        ({ at }) => at,
      ),
    ) ?? "";
  const times = mission.claim
    .filter(({ report }) => report === "briefing")
    .map(({ occurredAt }) => occurredAt);
  return latest(times.filter((time) => time < end));
}

function listRisks(mission: Mission): string[] {
  const phase = mission.phase.at(-1);
  return distinct([
    ...listBlockers(mission)
      .filter(({ kind }) => kind !== "waiting")
      .map((blocker) => `${describeBlocker(blocker)}.`),
    ...listConflicts(mission),
    ...(phase?.unmet ?? []).map((criterion) => `Not met in ${phase?.name}: ${criterion}`),
    ...(phase?.risks ?? []).map(({ summary }) => summary),
    ...tasksInOrder(mission).flatMap(({ key, risks }) => risks.map((risk) => `${key}: ${risk}`)),
    ...mission.concern.filter(({ disposition }) => disposition === "open").map(({ summary }) => summary),
    ...(mission.head?.risks ?? []),
  ]);
}
