import type { Cap, Earned, Level, ProjectPolicy } from "@/db/schema/autonomy";
import type { Spending } from "@/db/schema/reliability";
import type { Finding } from "@/db/schema/sentinel";
import type { ReasonCode } from "@/server/contract/reasons";
import { reasonsWhere } from "@/server/contract/reasons";
import { DIMENSIONS, type Dimensions } from "@/server/contract/records/attempt";
import type { AdmissionDecision } from "@/server/contract/requests/action";
import { agentKey, nameModel } from "@/server/contract/spellings";
import type { Micros } from "@/server/lib/time";
import { spentAgainst } from "@/server/rules/reliability/spending";
import { cohortState, isStale } from "@/server/rules/reliability/window";
import { covers } from "@/server/rules/sentinel/finding";
import type { Rules } from "@/server/rules/versions";
import { rulesAt } from "@/server/rules/versions";
import { type Results, selectOutcomes } from "./bars";
import { PROBATION_LEVEL } from "./decide";

/** What bears on the authority of every cohort in one project. */
export type ProjectState = ProjectPolicy & {
  /** Of the findings that affect authority, at least the gravest with each cover. */
  findings: Finding[];
  revoked: Level[];
  /** The costs reported on the UTC day of `now`. */
  spending: Spending | undefined;
  now: Micros;
};

export type Restriction = { level: number; code: ReasonCode; subject: string | null };

/** Maximum, earned level and restrictions are kept apart. The ceiling is the least of them, and is not permission. */
export type Authority = {
  maximum: number;
  caps: Cap[];
  earned: number;
  revoked: boolean;
  restrictions: Restriction[];
  ceiling: number;
};

export type CohortResults = Results & { id: string; dimensions: Dimensions };
export type Admission = { decision: AdmissionDecision; ceiling: number; reasons: ReasonCode[] };

/** While evidence is refused, a critical failure would bring no revoke. */
export const UNRECORDED: Restriction = { level: 0, code: "cannot_record", subject: null };

export function computeAuthority(
  cohort: CohortResults,
  earned: Earned,
  projectState: ProjectState,
): Authority {
  const caps = capsCovering(cohort.dimensions, projectState);
  const maximum = Math.min(projectState.policy.maximum, ...caps.map(({ level }) => level));
  const restrictions = listRestrictions(cohort, earned, projectState);
  const ceiling = Math.min(maximum, earned.level, ...restrictions.map(({ level }) => level));
  return { maximum, caps, earned: earned.level, revoked: earned.revoked !== null, restrictions, ceiling };
}

export function restrict(authority: Authority, restriction: Restriction): Authority {
  return {
    ...authority,
    restrictions: [...authority.restrictions, restriction],
    ceiling: Math.min(authority.ceiling, restriction.level),
  };
}

/** Whether its new models, harnesses and configs begin on probation. A cohort that is on probation itself does not count. */
export function vouches(cohort: CohortResults, earned: Earned, projectState: ProjectState): boolean {
  return !earned.probation && computeAuthority(cohort, earned, projectState).ceiling >= PROBATION_LEVEL;
}

export function admit(
  { maximum, caps, earned, revoked, restrictions, ceiling }: Authority,
  level: number,
): Admission {
  const capped = caps.some((cap) => cap.level === maximum);
  const denials = new Set<ReasonCode>(revoked && level > 0 ? ["revoked"] : []);
  for (const restriction of restrictions) if (level > restriction.level) denials.add(restriction.code);
  if (level > maximum) denials.add(capped ? "above_cap" : "above_maximum");
  if (denials.size > 0) return { decision: "deny", ceiling, reasons: [...denials] };
  if (level > earned) return { decision: "ask", ceiling, reasons: ["above_earned"] };
  if (level === 1 && ceiling === 1) return { decision: "ask", ceiling, reasons: ["needs_approval"] };
  return { decision: "allow", ceiling, reasons: ["within_ceiling"] };
}

export function capsCovering(dimensions: Dimensions, { caps, rules }: ProjectPolicy): Cap[] {
  return caps.filter(({ match }) => matches(match, dimensions, rulesAt(rules)));
}

export function matches(match: Partial<Dimensions>, dimensions: Dimensions, rules: Rules): boolean {
  const [wanted, given] = [match, dimensions].map((each) =>
    rules.joinsSpellings ? withoutSpelling(each) : each,
  );
  return DIMENSIONS.every((name) => match[name] === undefined || wanted?.[name] === given?.[name]);
}

function withoutSpelling({ agent, model, ...rest }: Partial<Dimensions>): Partial<Dimensions> {
  return { ...rest, agent: agent && agentKey(agent), model: model && nameModel(model) };
}

/** Why a cap holds a cohort below a level, if one does. */
export function explainCaps(caps: Cap[], level: number): ReasonCode[] {
  const lowest = Math.min(...caps.map((cap) => cap.level));
  return lowest === 0 ? ["paused"] : reasonsWhere({ capped: lowest < level });
}

export function findingsCovering(
  { id, dimensions }: Pick<CohortResults, "id" | "dimensions">,
  projectState: ProjectState,
): Finding[] {
  return projectState.findings.filter(({ observation }) =>
    covers(observation.covers, id, dimensions.resource),
  );
}

function listRestrictions(cohort: CohortResults, earned: Earned, projectState: ProjectState): Restriction[] {
  const { policy, now } = projectState;
  const { window, decided } = selectOutcomes(cohort, earned, policy, now);
  const rules = rulesAt(projectState.rules);
  const keyOf = ({ agent }: Dimensions): string =>
    rules.joinsSpellings ? agentKey(agent) : agent.toLowerCase();
  const critical = findingsCovering(cohort, projectState).filter(({ severity }) => severity === "critical");
  const revokedTwins = projectState.revoked.filter(
    ({ id, decision }) => id !== cohort.id && keyOf(decision.cohort) === keyOf(cohort.dimensions),
  );
  // Judged on all decided outcomes: as the window empties, stale turns into insufficient, which must not lift this.
  const stale = decided.length >= policy.minDecided && isStale(decided, policy, now);
  const spentUsd = spentAgainst(cohort.dimensions.agent, projectState.spending, rules);
  const spent = policy.dailyBudgetUsd !== null && spentUsd >= policy.dailyBudgetUsd;
  const when = (holds: boolean, level: number, code: ReasonCode): Restriction[] =>
    holds ? [{ level, code, subject: null }] : [];
  return [
    ...when(spent, 0, "budget_reached"),
    ...critical.map(({ id }): Restriction => ({ level: 1, code: "critical_finding_open", subject: id })),
    ...revokedTwins.map(
      ({ id, decision }): Restriction => ({
        // Under another spelling, it is the very set-up that was revoked.
        level: matches(decision.cohort, cohort.dimensions, rules) ? 0 : 1,
        code: "agent_revoked_elsewhere",
        subject: id,
      }),
    ),
    ...when(stale, 1, "evidence_stale"),
    ...when(cohortState(window, policy, now) === "insufficient_evidence", 2, "insufficient_evidence"),
  ];
}
