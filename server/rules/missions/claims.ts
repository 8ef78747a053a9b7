import type { Part } from "@/server/contract/records/mission";
import type { ReportKind } from "@/server/contract/records/mission/lessons";
import type { Signal } from "@/server/contract/records/mission/state";
import { collect } from "./collection";
import { summarizeDebt } from "./debt";
import { finalReview } from "./final-review";
import { latest, type Mission } from "./mission";
import { currentReviews } from "./reviews";

type Value = string | number | boolean;

export type Comparison = {
  report: ReportKind;
  source: string;
  name: string;
  claimed: Value;
  /** Null where the evidence does not say. */
  computed: Value | null;
  /** Null for a name that nothing is computed for. A claim without evidence does not agree. */
  agrees: boolean | null;
};

/** Sets each value that the tool's own reports state beside the one that the evidence gives. */
export function compareClaims(mission: Mission, signals: Signal[]): Comparison[] {
  if (mission.claim.length === 0) return [];
  const facts = collectFacts(mission, signals);
  return mission.claim.flatMap(({ report, file, key, values }) =>
    values.map(({ name, value }) => {
      const computed = facts.get(name);
      const agrees = computed === undefined ? null : agree(name, value, computed);
      return { report, source: file ?? key, name, claimed: value, computed: computed ?? null, agrees };
    }),
  );
}

function agree(name: string, claimed: Value, computed: Value | null): boolean | null {
  // A report cannot have seen work that ended after it was written.
  if (name === "covers_until") return computed === null ? null : claimed >= computed;
  if (typeof claimed === "number" && typeof computed === "number")
    return Math.abs(claimed - computed) < 0.005;
  return computed !== null && String(claimed).toLowerCase() === String(computed).toLowerCase();
}

function collectFacts(mission: Mission, signals: Signal[]): Map<string, Value | null> {
  const { integrity, gaps, confidence } = collect(mission);
  const debt = summarizeDebt(mission);
  const final = finalReview(mission);
  const tasks = (status: Part<"task">["status"]): number =>
    mission.task.filter((task) => task.status === status).length;
  const ofTasks = (value: number): number | null => (mission.task.length > 0 ? value : null);
  const verdicts = currentReviews(mission).filter(({ kind }) => kind === "verdict");
  const passed =
    verdicts.every(({ verdict }) => verdict === "passed") &&
    tasks("completed") + tasks("cancelled") === mission.task.length;
  return new Map<string, Value | null>([
    ...signals.map(({ name, value }) => [`signal.${name}`, value] as const),
    ...["critical", "high", "medium", "low"].map(
      (severity) => [`debt.${severity}`, debt && (debt.bySeverity[severity] ?? 0)] as const,
    ),
    ["tasks.total", ofTasks(mission.task.length)],
    ["tasks.completed", ofTasks(tasks("completed"))],
    ["tasks.in_progress", ofTasks(tasks("in_progress"))],
    ["tasks.pending", ofTasks(tasks("pending"))],
    ["gaps", ofTasks(gaps.length)],
    ["integrity", integrity.rate],
    ["approved", integrity.state === "verified"],
    ["confidence", confidence.level],
    ["covers_until", latest(mission.task.map(({ finishedAt }) => finishedAt))],
    ["verdict", verdicts.length === 0 ? null : passed ? "pass" : "fail"],
    ["final.total", final?.total ?? null],
    ["final.verdict", final?.verdict ?? null],
    ["final.sign_off", final?.signOff ?? null],
  ]);
}
