import type { Criterion } from "@/db/schema/verification";
import { type ReasonCode, reasonsWhere } from "@/server/contract/reasons";
import type { CriterionState } from "@/server/contract/records/attempt";
import { currentRounds, type Issue, type Round } from "./rounds";

export type Named = { key: string; required?: boolean | null };
export type Gate = { gate: CriterionState; reasons: ReasonCode[]; criteria: Criterion[] };

/** What all current verifications add up to. One verifier's pass never cancels another's failure. */
export function computeGate(named: Named[], rounds: Round[]): Gate {
  const current = currentRounds(rounds);
  const criteria = listCriteria(named, rounds, current);
  if (current.length === 0) return { gate: "not_tested", reasons: ["not_verified"], criteria };

  const required = new Set(criteria.filter((criterion) => criterion.required).map(({ state }) => state));
  const failures = reasonsWhere({
    criterion_failed: required.has("failed"),
    issue_open: current.some((round) => round.issues.some(blocks)),
  });
  if (failures.length > 0) return { gate: "failed", reasons: failures, criteria };

  const doubts = reasonsWhere({
    criterion_inconclusive: required.has("inconclusive"),
    criterion_not_tested: required.has("not_tested"),
    no_required_criterion: required.size === 0,
  });
  if (doubts.length > 0) return { gate: "inconclusive", reasons: doubts, criteria };
  return { gate: "passed", reasons: ["gate_passed"], criteria };
}

function blocks({ severity, status }: Issue): boolean {
  return status === "open" && (severity === "critical" || severity === "high");
}

function listCriteria(named: Named[], rounds: Round[], current: Round[]): Criterion[] {
  const tested = current.flatMap(criteriaOfRound);
  const covered = new Set(tested.map(({ key }) => key));
  const mentioned = [
    ...named.map(({ key, required }) => ({ key, required: required ?? true, verifier: null, kind: null })),
    ...rounds.filter((round) => round.independent).flatMap(criteriaOfRound),
  ];
  const untested = new Map<string, Criterion>();
  for (const criterion of mentioned) {
    if (covered.has(criterion.key) || untested.get(criterion.key)?.required) continue;
    untested.set(criterion.key, { ...criterion, state: "not_tested" });
  }
  return [...tested, ...untested.values()];
}

function criteriaOfRound({ criteria, verifier }: Round): Criterion[] {
  return criteria.map(({ key, state, required }) => ({
    key,
    state,
    required,
    verifier: verifier.id,
    kind: verifier.kind,
  }));
}
