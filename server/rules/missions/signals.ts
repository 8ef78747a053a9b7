import { explain } from "@/server/contract/reasons";
import type { SignalName } from "@/server/contract/reasons/missions";
import { SIGNAL_NAMES, type Signal, type Tally } from "@/server/contract/records/mission/state";
import { distinct, sortBy } from "@/server/lib/collections";
import { countBy, ratio } from "./mission";

type Measure = { value: number; detail: string };

type Rule = {
  threshold: number;
  /** Whether it triggers at the threshold, or only past it. */
  inclusive: boolean;
  measure: (tallies: Tally[]) => Measure | null;
  /** What is lacking when there is no measure. */
  source: string;
};

const RULES: Record<SignalName, Rule> = {
  memory_bloat: {
    threshold: 100,
    inclusive: false,
    measure: memory("unused", "Entries never reused"),
    source: "memory index",
  },
  review_gap: {
    threshold: 0.2,
    inclusive: false,
    measure: share("reviews", 5, "tasks had no review"),
    source: "record of which tasks were reviewed",
  },
  gate_quality_issue: {
    threshold: 0.3,
    inclusive: false,
    measure: share("verdicts", 10, "final verdicts sent the work back"),
    source: "final verdict",
  },
  contradiction_accumulation: {
    threshold: 2,
    inclusive: true,
    measure: memory("contradicted", "Stable entries contradicted three times"),
    source: "memory index",
  },
  repeated_failure_class: {
    threshold: 3,
    inclusive: true,
    measure: largestFailureClass,
    source: "gate result",
  },
  debt_stagnation: { threshold: 2, inclusive: true, measure: stagnation, source: "debt register" },
  scope_control_weakness: {
    threshold: 0.3,
    inclusive: false,
    measure: share("revalidations", 5, "tasks were revalidated after approval"),
    source: "log of approvals and revalidations",
  },
  worker_low_confidence: {
    threshold: 0.25,
    inclusive: false,
    measure: share("confidence", 10, "self-checks had low confidence"),
    source: "self-check",
  },
};

/** All eight signals, over the missions of one series. */
export function computeSignals(tallies: Tally[]): Signal[] {
  return SIGNAL_NAMES.map((name): Signal => {
    const { threshold, inclusive, measure, source } = RULES[name];
    const measured = measure(tallies);
    if (!measured)
      return { name, value: null, threshold, triggered: false, detail: `There is no ${source}.` };
    const { value, detail } = measured;
    const triggered = inclusive ? value >= threshold : value > threshold;
    return {
      name,
      // JSON has no infinity, and null already means unknown.
      value: Number.isFinite(value) ? ratio(value, 1) : "Infinity",
      threshold,
      triggered,
      detail,
      ...(triggered && { mandatory_response: explain(name).next }),
    };
  });
}

export type Window = "reviews" | "verdicts" | "revalidations" | "confidence";

export function lastMarks(tallies: Tally[], window: Window, size: number): { name: string; hit: boolean }[] {
  const marks = tallies.flatMap((tally) =>
    (tally[window] ?? []).map((mark) => ({ ...mark, mission: tally.mission })),
  );
  return sortBy(marks, ({ at, mission, key }) => [at, mission, key])
    .slice(-size)
    .map(({ mission, key, hit }) => ({ name: `${mission}/${key}`, hit }));
}

function share(window: Window, size: number, what: string): Rule["measure"] {
  return (tallies) => {
    const marks = lastMarks(tallies, window, size);
    const hits = marks.filter(({ hit }) => hit).length;
    if (marks.length === 0) return null;
    return { value: hits / marks.length, detail: `${hits} of the last ${marks.length} ${what}.` };
  };
}

function memory(count: "unused" | "contradicted", what: string): Rule["measure"] {
  return (tallies) => {
    const newest = sortBy(distinct(tallies.map((tally) => tally.memory)), ({ at }) => [at]).at(-1);
    return newest ? { value: newest[count], detail: `${what}: ${newest[count]}.` } : null;
  };
}

function largestFailureClass(tallies: Tally[]): Measure | null {
  if (!tallies.some(({ gates }) => gates?.run)) return null;
  const classes = countBy(
    tallies.flatMap(({ gates }) => gates?.failures ?? []),
    (dimension) => dimension,
  );
  const [largest] = sortBy(Object.entries(classes), ([dimension, count]) => [-count, dimension]);
  if (!largest) return { value: 0, detail: "No failed gate names a dimension." };
  return { value: largest[1], detail: `Gates that failed on ${largest[0]}: ${largest[1]}.` };
}

function stagnation(tallies: Tally[]): Measure | null {
  const registers = distinct(tallies.map(({ debt }) => debt));
  if (registers.length === 0) return null;
  const accepted = registers.reduce((sum, register) => sum + register.accepted, 0);
  const resolved = registers.reduce((sum, register) => sum + register.resolved, 0);
  return {
    value: accepted === 0 ? 0 : accepted / resolved,
    detail: `${accepted} accepted, ${resolved} resolved.`,
  };
}
