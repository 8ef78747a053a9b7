import type { ProofMark } from "@/db/schema/proofs";
import type { Observation } from "@/db/schema/sentinel";
import { goalName, plural, shortCommit } from "@/server/contract/wording";
import { distinct } from "@/server/lib/collections";
import { sameCommit } from "@/server/lib/commits";
import type { Detector } from "@/server/rules/sentinel/detector";
import { aboutGoal } from "@/server/rules/sentinel/observation";
import type { Subjects } from "@/server/rules/sentinel/subjects";

export const proofRegression: Detector<Subjects["goal"]> = {
  name: "proof_regression",
  section: "regression",
  detect({ definition, status, standing }, _now, open): Observation | null {
    if (!definition || status === "archived") return null;
    const about = aboutGoal(definition);
    const { firstFailing, lastFailing, lastGreen } = standing;
    if (!firstFailing || !lastFailing) {
      // A new version of a failing goal has not passed yet.
      const unproved = !lastGreen && open?.observation.causes[0] !== about.causes[0];
      return unproved ? (open?.observation ?? null) : null;
    }
    return {
      ...about,
      severity: definition.severity,
      title: `${goalName(definition.title)} is failing`,
      reason: "proof_failed",
      detail: describe(firstFailing, lastFailing, lastGreen?.commit),
      evidence: distinct([...firstFailing.evidence, ...lastFailing.evidence]),
      covers: { resource: definition.resource },
      ...(lastFailing.counts && { extent: lastFailing.counts.failed + lastFailing.counts.errors }),
    };
  },
};

function describe({ commit, parent }: ProofMark, { counts }: ProofMark, green?: string | null): string {
  const cases = counts
    ? `${counts.failed + counts.errors} of ${plural(counts.tests, "case")} failing`
    : "Failing";
  if (commit && parent && green && ![commit, parent].some((each) => sameCommit(each, green)))
    return `${cases}, broken after ${shortCommit(green)} and by ${shortCommit(commit)} at the latest`;
  return commit ? `${cases}, since ${shortCommit(commit)}` : cases;
}
