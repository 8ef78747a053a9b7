import type { CheckMark } from "@/db/schema/verification";
import { holds } from "@/server/contract/access";
import type { Severity } from "@/server/contract/fields";
import type { ReasonCode } from "@/server/contract/reasons";
import type { CriterionState, VerifierKind } from "@/server/contract/records/attempt";
import type { RecordedCheck } from "@/server/contract/records/check";
import { groupBy } from "@/server/lib/collections";
import { type Entry, ofType } from "@/server/rules/entry";
import { rulesAt } from "@/server/rules/versions";
import { isReplaced, withCheck } from "./checks";

export type Issue = {
  key: string;
  severity: Severity;
  status: "open" | "resolved" | "accepted";
  summary: string | null;
};

/** One verifier's word on an attempt: a verification, or what a goal's proofs say of its commit. */
export type Round = {
  entry: string;
  seq: number;
  /** The rounds of one verifier share this. */
  lineage: string;
  verifier: { id: string; kind: VerifierKind };
  round: number;
  independent: boolean;
  criteria: { key: string; state: CriterionState; required: boolean; text: string | null }[];
  issues: Issue[];
  /** It came before the agent's own report, and named no agent. */
  cameFirst?: true;
  /** Set when the round is a check. */
  check?: CheckMark & { goals: RecordedCheck["goals"]; patches: string[] };
  /** Set when the round comes from proofs. */
  goal: { id: string; title: string; reason: ReasonCode; criticalBreak: boolean; evidence: string[] } | null;
};

export function listRounds(history: Entry[], agent: string | undefined): Round[] {
  const [record] = ofType(history, "attempt");
  const isOwnWord = record?.sender.role === "agent" && rulesAt(record.schemaVersion).doubtsOwnClaims;
  const verifications = ofType(history, "verification").map((entry) => {
    const round = withCheck(roundOfVerification(entry, agent), entry, history);
    return isOwnWord && entry.seq < record.seq && !entry.body.agent ? withoutPasses(round) : round;
  });
  const checks = groupBy(ofType(history, "goal.checked"), (entry) => entry.body.goalId);
  return [...verifications, ...[...checks.values()].flatMap(roundsOfChecks)];
}

/** Each verifier's highest independent round. Where two records claim that number, both stand. */
export function currentRounds(rounds: Round[]): Round[] {
  const independent = rounds.filter((round) => round.independent);
  const highest = new Map<string, number>();
  for (const { lineage, round } of independent)
    highest.set(lineage, Math.max(round, highest.get(lineage) ?? 0));
  const latest = independent.filter(({ lineage, round }) => round === highest.get(lineage));
  const checks = latest.filter(({ check }) => check);
  return latest.filter((round) => !isReplaced(round, checks));
}

/** The round was waiting for its attempt, and any agent's token could have sent one with that id. */
function withoutPasses(round: Round): Round {
  const criteria = round.criteria.map((each) =>
    each.state === "passed" ? { ...each, state: "inconclusive" as const } : each,
  );
  return { ...round, criteria, cameFirst: true };
}

function roundOfVerification(
  { id, seq, sender, body }: Entry<"verification">,
  agent: string | undefined,
): Round {
  return {
    entry: id,
    seq,
    lineage: `verifier:${body.verifier.id}`,
    verifier: body.verifier,
    round: body.round ?? 1,
    independent: holds(sender.role, "verify") && body.verifier.id.toLowerCase() !== agent?.toLowerCase(),
    criteria: (body.criteria ?? []).map(({ key, state, required, text }) => ({
      key,
      state,
      required: required ?? true,
      text: text ?? null,
    })),
    issues: (body.issues ?? []).map(({ key, severity, status, summary }) => ({
      key,
      severity,
      status: status ?? "open",
      summary: summary ?? null,
    })),
    goal: null,
  };
}

function roundsOfChecks(checks: Entry<"goal.checked">[]): Round[] {
  const standing = checks.slice(checks.findLastIndex((entry) => entry.body.state === null) + 1);
  return standing.map(({ id, seq, body }, index) => ({
    entry: id,
    seq,
    lineage: body.goalId,
    verifier: { id: `goal:${body.goal}`, kind: "deterministic" },
    round: index + 1,
    independent: true,
    // A claim that earns nothing must not take away what another verifier passed.
    criteria: [
      {
        key: body.goal,
        state: body.state ?? "not_tested",
        required: body.reason !== "claim_unconfirmed",
        text: body.title,
      },
    ],
    issues: [],
    goal: {
      id: body.goalId,
      title: body.title,
      reason: body.reason,
      criticalBreak: body.criticalBreak,
      evidence: body.evidence,
    },
  }));
}
