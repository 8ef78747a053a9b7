import type { GoalDefinition, Proof } from "@/db/schema/proofs";
import type { ChangedFiles } from "@/server/contract/changed-files";
import { findProtectedChange } from "@/server/contract/protect";
import { sameCommit } from "@/server/lib/commits";
import type { GoalCheck } from "@/server/rules/entry";
import { isOnLine } from "./definition";
import { isDecided } from "./proof";
import { STATE_REASONS } from "./summary";

const FAILURES_TO_CONFIRM = 2;

/** A proof of one of an attempt's commits, with the goal version that it ran. */
export type Run = {
  proof: Proof;
  definition: GoalDefinition;
  /** On a commit's first failure: the last decided proof of another commit before it, on the goal's line. */
  before: Proof | undefined;
};

export type ProofsVerdict = Pick<
  GoalCheck,
  "title" | "commit" | "state" | "reason" | "criticalBreak" | "evidence"
>;

/**
 * What one goal's proofs, in order, say about the attempt that made their commits.
 * It answers for a failure of its `doubted` commits, and earns nothing by their passes.
 */
export function judgeAttempt(
  runs: Run[],
  change: ChangedFiles,
  doubted: string[] = [],
): ProofsVerdict | null {
  const decided = runs.filter(({ proof }) => isDecided(proof));
  const last = decided.at(-1) ?? runs.at(-1);
  if (!last) return null;
  const { proof, definition } = last;
  const broke = decided.map((run) => confirmedBreak(run, decided)).find((evidence) => evidence !== null);
  const criticalBreak = broke?.critical ?? false;
  const said = {
    title: definition.title,
    commit: proof.commit,
    criticalBreak,
    evidence: broke?.evidence ?? proof.evidence,
  };

  if (broke && (criticalBreak || proof.result === "failed"))
    return { ...said, state: "failed", reason: "break_confirmed" };
  if (!isDecided(proof)) return { ...said, state: "inconclusive", reason: STATE_REASONS[proof.result] };
  const isDoubted = (run: Run): boolean => doubted.some((commit) => sameCommit(commit, run.proof.commit));
  if (proof.result === "passed" && isDoubted(last)) {
    const others = decided.filter((run) => !isDoubted(run) || !decided.some(passedOn(run.proof.commit)));
    return judgeAttempt(others, change) ?? { ...said, state: "inconclusive", reason: "claim_unconfirmed" };
  }
  const protectedChange = findProtectedChange(
    definition.protect,
    [change, ...runs.map((run) => run.proof)],
    proof.result,
  );
  if (protectedChange) return { ...said, state: "inconclusive", reason: protectedChange };
  if (proof.result === "passed") return { ...said, state: "passed", reason: "proof_passed" };

  const firstFailure = decided[decided.findLastIndex((run) => run.proof.result === "passed") + 1];
  const inherited =
    firstFailure?.before?.result === "failed" && !decided.some(passedOn(firstFailure.proof.commit));
  if (inherited) return { ...said, state: "inconclusive", reason: "already_failing" };
  return { ...said, state: "failed", reason: "proof_failed" };
}

/** A break needs two failures and a passing parent, so that one flaky run cannot revoke an agent. */
function confirmedBreak(
  { proof, definition, before }: Run,
  decided: Run[],
): { critical: boolean; evidence: string[] } | null {
  if (before?.result !== "passed") return null;
  const own = decided.filter((run) => sameCommit(run.proof.commit, proof.commit)).map((run) => run.proof);
  const confirmed =
    own.length >= FAILURES_TO_CONFIRM &&
    own.every(({ result }) => result === "failed") &&
    own.some((each) => isOnLine(each, definition)) &&
    own.some(({ parent }) => sameCommit(parent, before.commit));
  if (!confirmed) return null;
  const evidence = [before, ...own.slice(0, FAILURES_TO_CONFIRM)].flatMap((each) => each.evidence);
  return { critical: definition.severity === "critical", evidence };
}

function passedOn(commit: string | null): (run: Run) => boolean {
  return ({ proof }) => proof.result === "passed" && sameCommit(proof.commit, commit);
}
