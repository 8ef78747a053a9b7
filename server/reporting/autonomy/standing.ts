import { explain, type ReasonCode } from "@/server/contract/reasons";
import type { CohortDetail } from "@/server/contract/replies/cohorts";
import { capitalised, LEVEL_MEANINGS, plural } from "@/server/contract/wording";
import type { Snapshot } from "@/server/reporting/snapshot";
import { type Authority, restrict, UNRECORDED } from "@/server/rules/autonomy/authority";
import { levelBar } from "@/server/rules/autonomy/bars";
import { passesNeeded } from "@/server/rules/autonomy/decide";
import { tallyOutcomes } from "@/server/rules/reliability/window";
import type { Assessed } from "./item";

type Why = [because: string, change: string];

/** What stands between it and the next level, beside passes. */
const NEEDS: Partial<Record<ReasonCode, string>> = {
  passes_weak: "more passes that a test proves",
  merged_work_only: "work that is recorded as it happens",
  model_unknown: "a named model",
  covered_by_finding: "its findings resolved",
};

/** While evidence is refused, nothing is admitted. */
export function authorityNow({ troubles }: Snapshot, { authority }: Assessed): Authority {
  return troubles.some(({ code }) => code === "cannot_record") ? restrict(authority, UNRECORDED) : authority;
}

export function nextLevel({ cohort, level: { decision }, projectState }: Assessed): CohortDetail["next"] {
  const { policy, now } = projectState;
  const level = decision.level + 1;
  if (decision.revoked || level > policy.maximum) return null;
  return {
    level,
    bar: levelBar(level, policy),
    passesNeeded: passesNeeded({ cohort, earned: decision, policy, now }),
    needsApproval: level >= policy.approvalFrom,
  };
}

/** One sentence: what a cohort may do, why, and what would change that. */
export function describeStanding(snapshot: Snapshot, assessed: Assessed): string {
  const authority = authorityNow(snapshot, assessed);
  const [because, change] = findLimit(authority) ?? [explainEarned(assessed), describeNext(assessed)];
  const only = authority.ceiling === 0 ? "only " : "";
  return `It may ${only}${LEVEL_MEANINGS[authority.ceiling]}, because ${because}; ${change}.`;
}

/** The same sentence's end alone. */
export function describeWayUp(snapshot: Snapshot, assessed: Assessed): string {
  const limit = findLimit(authorityNow(snapshot, assessed));
  return capitalised(limit ? limit.join("; ") : describeNext(assessed));
}

/** What holds it below its evidence, if anything does. */
function findLimit({ revoked, caps, maximum, earned, restrictions, ceiling }: Authority): Why | null {
  if (revoked) return ["it was revoked", "an operator can requalify it once the cause is resolved"];
  if (ceiling === earned) return null;
  const cap = caps.find(({ level }) => level === ceiling);
  if (cap?.level === 0) return [`${cap.by} paused it`, "an operator can resume it"];
  if (cap)
    return [
      `${cap.by} capped it below the level ${earned} that it has earned`,
      "an operator can lift the cap",
    ];
  const restriction = restrictions.find(({ level }) => level === ceiling);
  if (!restriction) return [`the policy's maximum is level ${maximum}`, "an admin can raise that"];
  const { text, next } = explain(restriction.code);
  return [toClause(text), `to lift that, ${toClause(next)}`];
}

function explainEarned({ level: { decision }, counted, projectState: { policy } }: Assessed): string {
  if (decision.probation) return "it is on probation, as a new variant of a trusted set-up";
  const { passed, failed } = tallyOutcomes(counted);
  const record =
    passed + failed === 0
      ? "none of its recent changes is verified"
      : `${passed} of its last ${plural(counted.length, "change")} passed verification`;
  if (decision.since === null && (decision.previous ?? 0) > decision.level)
    return `it fell from level ${decision.previous}, and ${record}`;
  return decision.level === policy.startLevel ? `that is where a set-up starts, and ${record}` : record;
}

function describeNext(assessed: Assessed): string {
  const { proposed, reasons } = assessed.level.decision;
  if (proposed) return `it has earned level ${proposed}, which waits for an operator's approval`;
  const next = nextLevel(assessed);
  if (!next) return "the policy allows no more";
  const passes = next.passesNeeded;
  const needs = [
    passes === null && "more passes than its window can hold",
    passes && `${plural(passes, "more pass", "more passes")}${passes > 1 ? " in a row" : ""}`,
    ...reasons.map((code) => NEEDS[code]),
    next.needsApproval && "an approval",
  ].flatMap((need) => need || []);
  return `level ${next.level} needs ${new Intl.ListFormat("en-GB").format(needs) || "one more verified change"}`;
}

function toClause(sentence: string): string {
  return sentence.charAt(0).toLowerCase() + sentence.slice(1).replace(/\.$/, "");
}
