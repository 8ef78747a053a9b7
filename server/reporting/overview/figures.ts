import type { Figures, Tally } from "@/db/schema/reliability";
import { CHANGE_VERDICTS } from "@/server/contract/outcome";
import type { Cost, Week } from "@/server/contract/replies/overview";
import { emptyTally } from "@/server/rules/reliability/window";

export function countChanges(figures: Figures): Pick<Week, "changes" | "verdicts"> {
  const counts = CHANGE_VERDICTS.map((verdict) => [verdict, figures[verdict] ?? 0] as const);
  return {
    changes: counts.reduce((sum, [, count]) => sum + count, 0),
    verdicts: Object.fromEntries(counts) as Week["verdicts"],
  };
}

export function sumCost(figures: Figures): Cost {
  const { costed: known = 0, costUsd = 0 } = figures;
  return { usd: known > 0 ? costUsd : null, known, unknown: countChanges(figures).changes - known };
}

export function toTally(figures: Figures): Tally {
  const { proven, unbroken, passed, failed, broken, needs_review, unverified } =
    countChanges(figures).verdicts;
  return {
    ...emptyTally(),
    passed: proven + unbroken + passed,
    failed: failed + broken,
    notTested: needs_review + unverified,
  };
}
