import type { Proof, ProofMark } from "@/db/schema/proofs";
import type { ProofResult } from "@/server/contract/records/proof";
import { distinct } from "@/server/lib/collections";
import { sameCommit } from "@/server/lib/commits";
import type { Micros } from "@/server/lib/time";
import { SECOND } from "@/server/lib/time";

/**
 * The next of the commits between a goal's last pass and its first failure to prove, if any is left. Proofs that are
 * not on the goal's line, such as pinned ones, narrow the search. Then only the two ends that they point to are run.
 */
export function chooseMiddle(
  between: string[],
  proofs: Proof[],
  tried: (commit: string) => boolean,
): string | undefined {
  const says =
    (result: ProofResult) =>
    (commit: string): boolean =>
      proofs.some((proof) => proof.result === result && sameCommit(proof.commit, commit));
  const failing = between.findIndex(says("failed"));
  const end = failing < 0 ? between.length : failing;
  const green = between.slice(0, end).findLastIndex(says("passed"));
  const open = between.slice(green + 1, end).filter((commit) => !tried(commit));
  return open[open.length >> 1] ?? distinct([between[end], between[green]]).find((commit) => !tried(commit));
}

/** Commits of one second, or with false dates, would be put in the wrong order by their own times. */
export function placeBetween(
  earlier: ProofMark,
  later: ProofMark,
  time: Micros,
): Pick<ProofMark, "orderedAt" | "requestedAt"> {
  const halfway = (a: Micros, b: Micros): Micros => a + Math.floor((b - a) / 2);
  if (later.orderedAt - earlier.orderedAt < 2) {
    const until = later.orderedAt === earlier.orderedAt ? later.requestedAt : earlier.requestedAt + SECOND;
    return { orderedAt: earlier.orderedAt, requestedAt: halfway(earlier.requestedAt, until) };
  }
  const isInside = time > earlier.orderedAt && time < later.orderedAt;
  return {
    orderedAt: isInside ? time : halfway(earlier.orderedAt, later.orderedAt),
    requestedAt: later.requestedAt,
  };
}
