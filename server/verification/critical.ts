import type { CriticalEvent, Report } from "@/db/schema/verification";
import { currentRounds, type Round } from "./rounds";

/** Every critical event in an attempt's history. A later round can clear one, and never erases it. */
export function criticalEventsOf(report: Report, rounds: Round[]): CriticalEvent[] {
  const events = new Map<string, CriticalEvent>();
  for (const code of ["marked_critical", "security_blocked"] as const) {
    const happened = code === "marked_critical" ? report.critical : report.stopReason === code;
    if (happened)
      events.set(code, { key: code, code, about: null, evidence: [report.entry], cleared: false });
  }
  const open = new Set(
    currentRounds(rounds).flatMap((round) =>
      eventsOfRound(round)
        .filter((event) => !event.cleared)
        .map(({ key }) => key),
    ),
  );
  for (const event of rounds.filter((round) => round.independent).flatMap(eventsOfRound)) {
    if (!events.has(event.key)) events.set(event.key, { ...event, cleared: !open.has(event.key) });
  }
  return [...events.values()];
}

function eventsOfRound({ lineage, entry, issues, goal }: Round): CriticalEvent[] {
  if (goal?.criticalBreak) {
    return [
      {
        key: lineage,
        code: "critical_break",
        about: goal.title,
        evidence: [...goal.evidence, entry],
        cleared: false,
      },
    ];
  }
  return issues
    .filter((issue) => issue.severity === "critical")
    .map((issue) => ({
      key: `${lineage}:${issue.key}`,
      code: "critical_issue",
      about: issue.summary ?? issue.key,
      evidence: [entry],
      cleared: issue.status !== "open",
    }));
}
