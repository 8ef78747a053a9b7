import type { CriticalEvent, Report } from "@/db/schema/verification";
import { reasonsWhere } from "@/server/contract/reasons";
import { groupBy, sortBy } from "@/server/lib/collections";
import type { Round } from "./rounds";

/** Every critical event in an attempt's history. A later round can clear one, and never erases it. */
export function listCriticalEvents(report: Report, rounds: Round[]): CriticalEvent[] {
  const reported = reasonsWhere({
    marked_critical: report.critical,
    security_blocked: report.stopReason === "security_blocked",
  }).map((code) => ({ key: code, code, about: null, evidence: [report.entry], cleared: false }));
  const lineages = groupBy(
    rounds.filter((round) => round.independent),
    (round) => round.lineage,
  );
  return [...reported, ...[...lineages.values()].flatMap(eventsOfLineage)];
}

/** What one round cleared and a later one finds again is a new event, which no earlier remediation answers. */
function eventsOfLineage(rounds: Round[]): CriticalEvent[] {
  const events = new Map<string, CriticalEvent>();
  const timesCleared = new Map<string, number>();
  let open = new Set<string>();
  const inOrder = sortBy(rounds, ({ round, seq }) => [round, seq]);
  for (const sameNumber of groupBy(inOrder, ({ round }) => round).values()) {
    const named = sameNumber.flatMap(eventsOfRound);
    const stillOpen = new Set(named.filter(({ cleared }) => !cleared).map(({ key }) => key));
    for (const event of named) {
      const spell = stillOpen.has(event.key) ? (timesCleared.get(event.key) ?? 0) : 0;
      const key = `${event.key}#${spell}`;
      if (!events.has(key)) events.set(key, event);
    }
    for (const key of open) if (!stillOpen.has(key)) timesCleared.set(key, (timesCleared.get(key) ?? 0) + 1);
    open = stillOpen;
  }
  const current = new Set([...open].map((key) => `${key}#${timesCleared.get(key) ?? 0}`));
  return [...events].map(([key, event]) => ({ ...event, key, cleared: !current.has(key) }));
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
