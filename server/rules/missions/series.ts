import type { Suggestion, Tally } from "@/server/contract/records/mission/state";
import { groupBy, sortBy } from "@/server/lib/collections";

export const SKIP_STREAK_MAX = 3;
const RUNS_TO_PROPOSE = 3;
const PASSES_TO_PROPOSE = 2;

const ACROSS_RUNS = [
  { kind: "create-specialist", names: "roles", action: "Create a specialist for" },
  { kind: "escalation-cluster", names: "escalators", action: "Look into the escalations of" },
  { kind: "evolve-skill", names: "skills", action: "Improve the skill" },
] as const;

export type RunProposal = {
  kind: string;
  target: string;
  run_count: number;
  run_ids: string[];
  action: string;
};
export type Recurrence = { hash: string; summary: string; passes: number; missions: string[] };

export function oldestFirst(tallies: Tally[]): Tally[] {
  return sortBy(tallies, ({ at, mission }) => [at, mission]);
}

/** The newest missions in a row whose reflection says that the adversarial review was skipped. */
export function skipStreak(tallies: Tally[]): string[] {
  const reflected = oldestFirst(tallies).filter(({ skipped }) => skipped !== null);
  return reflected
    .slice(reflected.findLastIndex(({ skipped }) => !skipped) + 1)
    .map(({ mission }) => mission);
}

export function acrossRuns(tallies: Tally[]): RunProposal[] {
  const proposals = ACROSS_RUNS.flatMap(({ kind, names, action }) => {
    const mentions = oldestFirst(tallies).flatMap((tally) =>
      tally[names].map((target) => ({ target, run: tally.mission })),
    );
    return [...groupBy(mentions, ({ target }) => target)]
      .filter(([, runs]) => runs.length >= RUNS_TO_PROPOSE)
      .map(([target, runs]) => ({
        kind,
        target,
        run_count: runs.length,
        run_ids: runs.map(({ run }) => run),
        action: `${action} ${target}`,
      }));
  });
  return sortBy(proposals, ({ kind, run_count, target }) => [kind, -run_count, target]);
}

/** Findings that came up in two passes, of one mission or of two. */
export function recurrences(tallies: Tally[]): Recurrence[] {
  const findings = oldestFirst(tallies).flatMap(({ mission, findings }) =>
    findings.map((finding) => ({ ...finding, mission })),
  );
  return [...groupBy(findings, ({ hash }) => hash)]
    .map(([hash, hits]) => ({
      hash,
      summary: hits[0]?.summary ?? "",
      passes: hits.reduce((sum, { passes }) => sum + passes, 0),
      missions: hits.map(({ mission }) => mission),
    }))
    .filter(({ passes }) => passes >= PASSES_TO_PROPOSE);
}

export function seriesSuggestions(tallies: Tally[]): Suggestion[] {
  return [
    ...acrossRuns(tallies).map(({ kind, target, run_count, run_ids, action }) => ({
      key: `${kind} ${target}`,
      kind,
      target,
      title: action,
      detail: `It came up in ${run_count} runs.`,
      quotes: [],
      missions: run_ids,
      quiet: false,
      feedback: null,
    })),
    ...recurrences(tallies).map(({ hash, summary, passes, missions }) => ({
      key: `recurring ${hash}`,
      kind: "learning",
      target: null,
      title: `Learn from a recurring finding: ${summary}`,
      detail: `It was raised in ${passes} review passes.`,
      quotes: [],
      missions,
      // A finding that takes two passes to fix is everyday work. One that comes back in another mission is not.
      quiet: missions.length === 1,
      feedback: null,
    })),
  ];
}
