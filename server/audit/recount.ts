import type { Earned, Level, ProjectPolicy } from "@/db/schema/autonomy";
import type { Cohort } from "@/db/schema/reliability";
import type { Finding } from "@/db/schema/sentinel";
import { holds } from "@/server/access/caller";
import { explain } from "@/server/contract/reasons";
import { cohortName } from "@/server/contract/wording";
import { WORKBENCH } from "@/server/ledger/commit";
import { familyOf } from "@/server/ledger/queries/autonomy";
import type { Micros } from "@/server/lib/time";
import { rateOf } from "@/server/reporting/autonomy/item";
import { windowStart } from "@/server/reporting/autonomy/outcomes";
import { authorityOf, type Surroundings, vouches } from "@/server/rules/autonomy/authority";
import { actOnCohort } from "@/server/rules/autonomy/commands";
import { decide, PROBATION_LEVEL, startOf } from "@/server/rules/autonomy/decide";
import { caseOf, decisionDraft, type FullCase, isNews } from "@/server/rules/autonomy/decision";
import { evolveLevel } from "@/server/rules/autonomy/level";
import { about, type Draft, type Entry, ofType } from "@/server/rules/entry";
import { defaultPolicy, evolvePolicy } from "@/server/rules/policy/policy";
import { stateOf, tallyOf, windowOf } from "@/server/rules/reliability/window";
import { affectsAuthority, evolve } from "@/server/rules/sentinel/finding";
import { Counts } from "./counts";
import { Discrepancy, expectSame } from "./discrepancy";
import type { CohortLine } from "./format";

type Decided = Entry<"autonomy.decided">;

/** Follows a project's entries, and makes each autonomy decision again from those before it. */
export class Recount {
  decisions = 0;
  /** Decisions under rules that this release no longer has. They are followed, and not made again. */
  asRecorded = 0;
  /** From the first entry of today's rules on, whatever a later one claims. */
  underPresentRules = false;
  readonly #counts = new Counts();
  readonly #findings = new Map<string, Finding>();
  readonly #covering = new Map<string, Finding>();
  readonly #levels = new Map<string, Level>();
  #policy: ProjectPolicy;
  #last: Entry | undefined;
  #unfolded: Entry[] = [];
  /** The engine decides on all cohorts at once, so none of these decisions sees another. */
  readonly #round = new Map<string, Decided>();
  /** Changed in this commit, and not decided on since. */
  readonly #undecided = new Set<string>();

  constructor(
    project: string,
    readonly rulesSince: number,
  ) {
    this.#policy = defaultPolicy(project);
  }

  take(entry: Entry): void {
    if (entry.position !== this.#last?.position) this.endCommit();
    this.#last = entry;
    this.underPresentRules ||= entry.schemaVersion >= this.rulesSince;
    const byEngine = entry.type === "autonomy.decided" && isEngine(entry);
    if (!byEngine || this.#round.has(entry.subject)) this.#endRound();
    if (entry.type !== "autonomy.decided") {
      this.#unfolded.push(entry);
      return;
    }
    this.#fold();
    if (this.underPresentRules) this.#check(entry);
    else this.asRecorded++;
    this.#round.set(entry.subject, entry);
    this.#undecided.delete(entry.subject);
    if (!byEngine) this.#endRound();
  }

  /** A decision that is left out, such as a revoke, is as wrong as one that is made up. */
  endCommit(): void {
    if (!this.#last) return;
    const { position, seq } = this.#last;
    this.#fold();
    if (!this.underPresentRules) this.#undecided.clear();
    for (const cohort of [...this.#undecided].flatMap((id) => this.#counts.cohorts.get(id) ?? [])) {
      const given = this.#caseOf(cohort, position);
      const next = decide(given);
      if (!isNews(given, next)) continue;
      throw new Discrepancy(
        `The entries up to ${seq} call for a decision on ${nameOf(cohort)} (${next.kind}, level ${next.level}), and the ledger has none.`,
      );
    }
    this.#undecided.clear();
    this.#endRound();
  }

  /** By id, what the workbench must have reported at this time. */
  reports(asOf: Micros): Map<string, CohortLine> {
    const around = this.#around(asOf);
    const { policy } = around;
    const lines = [...this.#counts.cohorts.values()].map((cohort): CohortLine => {
      const decision = this.#earned(cohort, around);
      const { earned, maximum, ceiling, revoked } = authorityOf(cohort, decision, around);
      const marks = windowOf(cohort.recent, policy, asOf);
      const excluded = this.#counts.excludedSince(cohort.id, windowStart(cohort, policy, asOf));
      return {
        kind: "cohort",
        id: cohort.id,
        cohort: cohort.dimensions,
        state: stateOf(marks, policy, asOf),
        window: rateOf({ ...tallyOf(marks), excluded }),
        allTime: rateOf(cohort.allTime),
        criticalEvents: cohort.criticalEvents,
        autonomy: { earned, maximum, ceiling, decision: decision.kind, revoked },
      };
    });
    return new Map(lines.map((line) => [line.id, line]));
  }

  #fold(): void {
    const fresh = this.#unfolded;
    this.#unfolded = [];
    const changes = ofType(fresh, "policy.updated", "autonomy.capped", "autonomy.uncapped");
    this.#policy = changes.reduce(evolvePolicy, this.#policy);
    for (const id of this.#counts.fold(fresh)) this.#undecided.add(id);
    for (const entry of about(fresh, "fnd")) {
      const finding = evolve(this.#findings.get(entry.subject), entry);
      this.#findings.set(finding.id, finding);
      if (affectsAuthority(finding)) this.#covering.set(finding.id, finding);
      else this.#covering.delete(finding.id);
    }
  }

  #endRound(): void {
    for (const [id, entry] of this.#round) this.#levels.set(id, evolveLevel(this.#levels.get(id), entry));
    this.#round.clear();
  }

  #check(entry: Decided): void {
    const cohort = this.#counts.cohorts.get(entry.subject);
    if (!cohort) throw new Discrepancy(`Entry ${entry.seq} decides on a cohort that has no attempt.`);
    const what = `The decision in entry ${entry.seq}, on ${nameOf(cohort)},`;
    const given = this.#caseOf(cohort, entry.position);
    const made = isEngine(entry)
      ? decisionDraft(given, decide(given))
      : operatorsDecision(given, entry, what);
    // Which entries a decision cites for its reader is no part of the rule.
    expectSame(what, { ...entry.body, evidence: null }, { ...made?.body, evidence: null });
    this.decisions++;
  }

  #caseOf(cohort: Cohort, now: Micros): FullCase {
    const around = this.#around(now);
    return caseOf(cohort, this.#earned(cohort, around), around);
  }

  #earned({ id, dimensions }: Cohort, around: Surroundings): Earned {
    const known = this.#levels.get(id);
    if (known) return known.decision;
    const family = familyOf(dimensions);
    const trusted = [...this.#levels.values()].some(({ id: other, decision }) => {
      const sibling = decision.level >= PROBATION_LEVEL && this.#counts.cohorts.get(other);
      return sibling && familyOf(sibling.dimensions) === family && vouches(sibling, decision, around);
    });
    return startOf(around.policy, trusted);
  }

  #around(now: Micros): Surroundings {
    return {
      ...this.#policy,
      findings: [...this.#covering.values()],
      revoked: [...this.#levels.values()].filter(({ decision }) => decision.revoked),
      spentUsd: this.#counts.spentUsd(this.#policy.project, now),
      now,
    };
  }
}

function isEngine({ sender }: Entry): boolean {
  return sender.kind === WORKBENCH.kind && sender.id === WORKBENCH.id;
}

/** What the operator's action must have given. */
function operatorsDecision(
  given: FullCase,
  { sender, subject, body }: Decided,
  what: string,
): Draft | undefined {
  if (!holds(sender.role, "act"))
    throw new Discrepancy(`${what} was made in the ${sender.role} role, which may not.`);
  const request = { requestId: "", subject, expectedRevision: 0, reason: body.reason };
  const effect = actOnCohort(
    given,
    body.kind === "promote"
      ? { ...request, action: "autonomy.approve", level: body.level }
      : { ...request, action: body.kind === "revoke" ? "autonomy.revoke" : "autonomy.requalify" },
  );
  if ("refused" in effect)
    throw new Discrepancy(`${what} is one that the rules refuse: ${explain(effect.refused).text}`);
  return effect[0];
}

function nameOf({ id, dimensions }: Cohort): string {
  return `${cohortName(dimensions)} (${id})`;
}
