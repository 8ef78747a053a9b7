import type { Part } from "@/server/contract/records/mission";
import { REVIEW_MODES, type ReviewFinding } from "@/server/contract/records/mission/checks";
import type { Depth } from "@/server/contract/records/mission/work";
import { groupBy, sortBy } from "@/server/lib/collections";
import { countBy, keepTrueSentences, type Mission } from "./mission";

export type Review = Part<"review">;

const PASS_CAPS: Record<Depth, number> = { quick: 3, standard: 5, deep: 7 };
const FINAL_PASS_CAP = 3;

/** The passes of one mode over one task, or over the mission. */
export type Loop = {
  mode: string | null;
  task: string | null;
  passes: number;
  cap: number | null;
  exceeded: boolean;
  state: "clean" | "blocking" | "unavailable" | "pending" | "unknown";
  findings: { total: number; bySource: Record<string, number>; bySeverity: Record<string, number> };
  /** The last total less the first, where both scored the same dimensions. */
  qualityDelta: number | null;
  flags: string[];
};

export function inRounds(reviews: Review[]): Review[] {
  return sortBy(reviews, (review) => [review.round ?? 0, review.occurredAt]);
}

/** Reviews with the same name are rounds of one check. */
export function checkName({ kind, by, mode }: Review): string {
  return [by ?? kind, by && kind !== "review" ? kind : null, mode].filter(Boolean).join(" ");
}

export function checkId(review: Review): string {
  return JSON.stringify([review.task, review.kind, checkName(review)]);
}

/** The last round of each check. */
export function currentReviews(mission: Mission): Review[] {
  const checks = groupBy(inRounds(mission.review), checkId);
  return [...checks.values()].flatMap((rounds) => rounds.slice(-1));
}

export function isOpen({ status }: ReviewFinding): boolean {
  return status === "open" || status === "escalated";
}

export function isGrave({ severity }: ReviewFinding): boolean {
  return severity === "critical" || severity === "high";
}

export function sumScores({ scores }: Review): number {
  return scores.reduce((sum, { score }) => sum + score, 0);
}

export function nameSource({ sources }: ReviewFinding): string {
  return sources.length > 1 ? "both" : (sources[0] ?? "unstated");
}

/** Two findings with the same wording are one. */
export function wording({ summary }: ReviewFinding): string {
  return summary
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, " ")
    .trim();
}

export function listLoops(mission: Mission): Loop[] {
  const reviews = inRounds(mission.review.filter(({ kind }) => kind === "review"));
  const loops = groupBy(reviews, ({ mode, task }) => JSON.stringify([mode, task]));
  return [...loops.values()].map((passes) => summarizeLoop(passes, mission.head?.depth ?? null));
}

function summarizeLoop(reviews: Review[], depth: Depth | null): Loop {
  const { mode = null, task = null } = reviews[0] ?? {};
  const capped = mode !== null && REVIEW_MODES.includes(mode);
  const cap = mode === "final" ? FINAL_PASS_CAP : capped && depth ? PASS_CAPS[depth] : null;
  const lastRound = reviews.at(-1)?.round ?? null;
  const passes = lastRound ?? Math.max(...Object.values(countBy(reviews, checkName)));
  const exceeded = cap !== null && passes > cap;
  // Each tier has its own last word, and no pass answers a review that has no number. A reconciliation answers all.
  const lastWords = new Map(
    reviews.map((review) => [review.round ? review.tier : checkName(review), review]),
  );
  const reconciled = lastWords.get("reconciliation");
  const state = judgeLoop(reconciled ? [reconciled] : [...lastWords.values()]);
  const findings = reviews.flatMap((review) => review.findings);
  return {
    mode,
    task,
    passes,
    cap,
    exceeded,
    state,
    findings: {
      total: findings.length,
      bySource: countBy(findings, nameSource),
      bySeverity: countBy(findings, ({ severity }) => severity ?? "unstated"),
    },
    qualityDelta: qualityDelta(reviews),
    flags: [
      ...keepTrueSentences([
        [exceeded, `${passes} passes exceed the cap of ${cap}.`],
        [
          passes === cap && state === "blocking" && mode !== "final",
          "The cap was reached with findings that block.",
        ],
        [
          capped && mode !== "final" && crossModelTooEarly(reviews),
          "The cross-model pass began before a clean internal one.",
        ],
      ]),
      ...reviews.flatMap((review) => review.warnings),
    ],
  };
}

function judgeLoop(reviews: Review[]): Loop["state"] {
  const verdicts = reviews.map(({ verdict }) => verdict);
  const blocks = reviews.some(({ findings }) =>
    findings.some((finding) => isGrave(finding) && isOpen(finding)),
  );
  if (blocks || verdicts.includes("failed") || verdicts.includes("escalated")) return "blocking";
  if (verdicts.includes("unavailable")) return "unavailable";
  if (verdicts.includes("pending")) return "pending";
  const clean = ({ verdict, findings }: Review): boolean =>
    verdict === "passed" ||
    (verdict === null && findings.length > 0 && findings.every(({ severity }) => severity));
  return reviews.every(clean) ? "clean" : "unknown";
}

function crossModelTooEarly(reviews: Review[]): boolean {
  const internal = reviews.filter(({ tier }) => tier === "internal");
  const neverClean = internal.length > 0 && !internal.some((review) => judgeLoop([review]) === "clean");
  return neverClean && reviews.some(({ tier }) => tier === "cross_model");
}

function qualityDelta(reviews: Review[]): number | null {
  const dimensionsOf = ({ scores }: Review): string =>
    String(scores.map(({ dimension }) => dimension).sort());
  const [first, ...later] = reviews.filter(({ scores }) => scores.length > 0);
  const last = first && later.findLast((review) => dimensionsOf(review) === dimensionsOf(first));
  return first && last ? sumScores(last) - sumScores(first) : null;
}
