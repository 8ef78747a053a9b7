import { severityRank } from "@/server/contract/fields";
import {
  FINAL_DIMENSIONS,
  type GateVerdict,
  type ReviewFinding,
} from "@/server/contract/records/mission/checks";
import { sortBy } from "@/server/lib/collections";
import { keepTrueSentences, type Mission } from "./mission";
import { inRounds, isGrave, isOpen, type Review, sumScores, wording } from "./reviews";

const BANDS = [
  { from: 56, verdict: "PASS", gate: "continue" },
  { from: 42, verdict: "NEEDS MINOR FIXES", gate: "loop_back" },
  { from: 28, verdict: "NEEDS REWORK", gate: "loop_back" },
  { from: 0, verdict: "FAIL", gate: "escalate" },
] as const;

export type SignOff = "SHIP" | "SHIP WITH CAVEATS" | "DO NOT SHIP";

export type FinalReview = {
  scores: Review["scores"];
  total: number | null;
  statedTotal: number | null;
  verdict: (typeof BANDS)[number]["verdict"] | null;
  gate: GateVerdict | null;
  /** Null when nothing rules shipping out and there is no score to allow it. */
  signOff: SignOff | null;
  reasons: string[];
  findings: ReviewFinding[];
  /** What is wrong with the passes themselves. */
  flags: string[];
};

export function finalReview(mission: Mission): FinalReview | null {
  const passes = inRounds(mission.review.filter(({ kind, mode }) => kind === "review" && mode === "final"));
  if (passes.length === 0) return null;
  const scored = passes.findLast(
    ({ scores, total }) => scores.length === FINAL_DIMENSIONS.length || total !== null,
  );
  const total =
    scored?.scores.length === FINAL_DIMENSIONS.length ? sumScores(scored) : (scored?.total ?? null);
  const band = total === null ? undefined : BANDS.find(({ from }) => total >= from);
  const findings = merged([...passes, ...mission.review.filter(({ kind }) => kind === "disposition")]);
  const left = findings.filter(({ status }) => status !== "resolved" && status !== "dismissed");
  const critical = left.filter(({ severity }) => severity === "critical").length;
  const high = left.filter((finding) => finding.severity === "high" && isOpen(finding)).length;
  const against = keepTrueSentences([
    [critical, `Critical findings not resolved: ${critical}.`],
    [high, `High findings neither resolved nor accepted: ${high}.`],
    [band && band.verdict !== "PASS", `The last score, ${total} of 70, is under ${BANDS[0].from}.`],
  ]);
  const caveats = keepTrueSentences([[left.length, `Findings that remain: ${left.length}.`]]);
  const allowed = caveats.length > 0 ? "SHIP WITH CAVEATS" : "SHIP";
  return {
    scores: (scored ?? passes.findLast(({ scores }) => scores.length > 0))?.scores ?? [],
    total,
    statedTotal: scored?.total ?? null,
    verdict: band?.verdict ?? null,
    gate: band?.gate ?? null,
    signOff: against.length > 0 ? "DO NOT SHIP" : band ? allowed : null,
    reasons: against.length > 0 ? against : band ? caveats : ["No pass has scored all seven dimensions."],
    findings: sortBy(findings, (finding) => [
      Number(!isOpen(finding)),
      severityRank(finding.severity ?? "low"),
    ]),
    flags: passFlags(passes),
  };
}

/** Each finding once, as it was last spoken of. One that no later pass mentions stays as it was. */
function merged(reviews: Review[]): ReviewFinding[] {
  const findings = new Map<string, ReviewFinding>();
  // Each pass numbers its own findings, so a number alone names one only while no other pass has used it.
  const numbered = new Map<string, Map<number | null, string>>();
  for (const review of reviews) {
    const settles = review.kind === "disposition" || review.tier === "reconciliation";
    for (const finding of review.findings) {
      const rounds = numbered.get(finding.key ?? "") ?? new Map<number | null, string>();
      const byNumber = rounds.get(finding.round) ?? (rounds.size === 1 ? [...rounds.values()][0] : undefined);
      const name = settles && !findings.has(wording(finding)) && byNumber ? byNumber : wording(finding);
      const earlier = findings.get(name);
      if (!earlier && review.kind === "disposition" && review.mode !== "final") continue;
      if (finding.key && !settles) numbered.set(finding.key, rounds.set(review.round, name));
      findings.set(name, mention(earlier, finding, settles));
    }
  }
  return [...findings.values()];
}

/** Only a reconciliation or a disposition may lower a severity: a blind pass that rates it lower does not. */
function mention(
  earlier: ReviewFinding | undefined,
  finding: ReviewFinding,
  settles: boolean,
): ReviewFinding {
  const keepsSeverity =
    !settles && (earlier?.severity === "critical" || (earlier && isGrave(earlier) && !isGrave(finding)));
  return {
    ...finding,
    summary: earlier?.summary ?? finding.summary,
    severity: (keepsSeverity ? null : finding.severity) ?? earlier?.severity ?? null,
    sources: [...new Set([...(earlier?.sources ?? []), ...finding.sources])],
    status: finding.adoption === "changed" ? "resolved" : finding.status,
  };
}

function passFlags(passes: Review[]): string[] {
  const [internal, other, reconciliation] = (["internal", "cross_model", "reconciliation"] as const).map(
    (tier) => passes.findLast((pass) => pass.tier === tier),
  );
  const ran = other && other.verdict !== "unavailable" && other.verdict !== "pending";
  const conflict = internal && ran && (disputes(internal, other) || disputes(other, internal));
  return keepTrueSentences([
    [!ran, "No cross-model pass reached a verdict."],
    [
      conflict && !reconciliation,
      "The first two passes differ on a critical or high finding, and were not reconciled.",
    ],
  ]);
}

/** Whether one pass has an open, grave finding that the other lacks or rates differently. */
function disputes(pass: Review, other: Review): boolean {
  const rated = new Map(other.findings.map((finding) => [wording(finding), finding.severity]));
  return pass.findings.some(
    (finding) => isGrave(finding) && isOpen(finding) && rated.get(wording(finding)) !== finding.severity,
  );
}
