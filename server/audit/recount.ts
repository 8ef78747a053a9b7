import type { Cohort } from "@/db/schema/reliability";
import { holds } from "@/server/contract/access";
import { explain } from "@/server/contract/reasons";
import { cohortName } from "@/server/contract/wording";
import { MemoryStore } from "@/server/ledger/memory-store";
import { groupBy } from "@/server/lib/collections";
import type { Micros } from "@/server/lib/time";
import { computeRate } from "@/server/reporting/autonomy/item";
import { windowStart } from "@/server/reporting/autonomy/outcomes";
import { computeAuthority } from "@/server/rules/autonomy/authority";
import { repeatDecision } from "@/server/rules/autonomy/commands";
import { decide } from "@/server/rules/autonomy/decide";
import { decisionDraft, type FullCase, isNews, showCover } from "@/server/rules/autonomy/decision";
import { loadCases } from "@/server/rules/autonomy/load";
import { type Draft, type Entry, isByRules } from "@/server/rules/entry";
import { loadPolicy } from "@/server/rules/policy/policy";
import { cohortState, selectWindow, tallyOutcomes } from "@/server/rules/reliability/window";
import { replay } from "@/server/rules/stages";
import { rulesAt, withNewFields } from "@/server/rules/versions";
import { Discrepancy, expectSame } from "./discrepancy";
import type { CohortLine } from "./format";

type Decided = Entry<"autonomy.decided">;

/** Replays a project's entries through the stages, and makes each autonomy decision again from those before it. */
export class Recount {
  decisions = 0;
  readonly #store: MemoryStore;
  /** The latest entries, which are of one commit. */
  #unfolded: Entry[] = [];
  #last: Entry | undefined;
  /** The stage decides on all its cohorts at once, so none of these decisions sees another. */
  readonly #round = new Set<string>();
  /** Changed in this commit, and not decided on since. */
  readonly #undecided = new Set<string>();

  constructor(project: string) {
    this.#store = new MemoryStore(project);
  }

  async take(entry: Entry): Promise<void> {
    if (entry.position !== this.#last?.position) await this.endCommit();
    if (entry.type === "rules.adopted") await this.#checkAdoption(entry);
    this.#last = entry;
    if (entry.type === "autonomy.decided") {
      const joinsRound = isByRules(entry) && this.#round.size > 0 && !this.#round.has(entry.subject);
      if (!joinsRound) await this.#fold();
      await this.#check(entry);
      this.#undecided.delete(entry.subject);
    }
    if (entry.type === "autonomy.decided" && isByRules(entry)) this.#round.add(entry.subject);
    else this.#round.clear();
    this.#unfolded.push(entry);
  }

  /** A decision that is left out, such as a revoke, is as wrong as one that is made up. */
  async endCommit(): Promise<void> {
    if (!this.#last) return;
    const { position, seq } = this.#last;
    // Before the last round is folded, as the stage saw them.
    if (this.#round.size === 0) await this.#fold();
    for (const given of await this.#loadCases(this.#undecided, position)) {
      const next = decide(given);
      if (!isNews(given, next)) continue;
      throw new Discrepancy(
        `The entries up to ${seq} call for a decision on ${describeCohort(given.cohort)} (${next.kind}, level ${next.level}), and the ledger has none.`,
      );
    }
    await this.#fold();
    this.#undecided.clear();
  }

  /** By id, what the workbench must have reported at this time. */
  async report(asOf: Micros): Promise<Map<string, CohortLine>> {
    const store = this.#store;
    const lines = new Map<string, CohortLine>();
    for (const given of await loadCases(
      store,
      await store.find("cohorts", { project: store.project }),
      asOf,
    )) {
      const { cohort, policy, projectState } = given;
      const { earned, maximum, ceiling, revoked } = computeAuthority(cohort, given.earned, projectState);
      const marks = selectWindow(cohort.recent, policy, asOf);
      const left = await store.find("outcomes", {
        cohortId: cohort.id,
        class: null,
        occurredAt: { from: windowStart(cohort, policy, asOf) },
      });
      const excluded = Object.fromEntries(
        [...groupBy(left, (outcome) => outcome.excluded)].map(([reason, own]) => [reason, own.length]),
      );
      lines.set(cohort.id, {
        kind: "cohort",
        id: cohort.id,
        cohort: cohort.dimensions,
        state: cohortState(marks, policy, asOf),
        window: computeRate({ ...tallyOutcomes(marks), excluded }),
        allTime: computeRate(cohort.allTime),
        criticalEvents: cohort.criticalEvents,
        autonomy: {
          earned,
          maximum,
          ceiling,
          decision: showCover(cohort, given.earned, projectState).kind,
          revoked,
        },
      });
    }
    return lines;
  }

  async #fold(): Promise<void> {
    const entries = this.#store.keep(this.#unfolded.splice(0));
    this.#round.clear();
    const folded = await replay(this.#store, entries);
    for (const { id } of folded.changedRows("cohorts")) this.#undecided.add(id);
  }

  /** Going back to older rules would let a ledger pass that today's do not. */
  async #checkAdoption(entry: Entry<"rules.adopted">): Promise<void> {
    const { rules, policy } = await loadPolicy(this.#store);
    // Only a new project takes its policy from here. At an upgrade, the one in force is recorded.
    const [cohort] = await this.#store.find("cohorts", { project: this.#store.project });
    if (cohort) expectSame(`The policy in entry ${entry.seq}`, entry.body.policy, withNewFields(policy));
    if (isByRules(entry) && rulesAt(entry.body.version).version > rules) return;
    throw new Discrepancy(
      `Entry ${entry.seq} adopts version ${entry.body.version} of the rules, which it may not after version ${rules}.`,
    );
  }

  async #check(entry: Decided): Promise<void> {
    const [given] = await this.#loadCases([entry.subject], entry.position);
    if (!given) throw new Discrepancy(`Entry ${entry.seq} decides on a cohort that has no attempt.`);
    const what = `The decision in entry ${entry.seq}, on ${describeCohort(given.cohort)},`;
    const made = isByRules(entry)
      ? decisionDraft(given, decide(given))
      : operatorsDecision(given, entry, what);
    // Which entries a decision cites for its reader is no part of the rule.
    expectSame(what, { ...entry.body, evidence: null }, { ...made?.body, evidence: null });
    this.decisions++;
  }

  async #loadCases(cohortIds: Iterable<string>, now: Micros): Promise<FullCase[]> {
    return loadCases(this.#store, [...(await this.#store.get("cohorts", cohortIds)).values()], now);
  }
}

/** What the operator's action must have given. */
function operatorsDecision(given: FullCase, entry: Decided, what: string): Draft | undefined {
  const { sender } = entry;
  if (!holds(sender.role, "act"))
    throw new Discrepancy(`${what} was made in the ${sender.role} role, which may not.`);
  const effect = repeatDecision(given, entry);
  if ("refused" in effect)
    throw new Discrepancy(`${what} is one that the rules refuse: ${explain(effect.refused).text}`);
  return effect[0];
}

function describeCohort({ id, dimensions }: Cohort): string {
  return `${cohortName(dimensions)} (${id})`;
}
