import { isDeepStrictEqual } from "node:util";
import type { Cohort, Mark, Outcome, Tally } from "@/db/schema/reliability";
import type { Change } from "@/server/ledger/state";
import { compareKeys, distinct, groupBy, type SortKey, sortBy } from "@/server/lib/collections";
import type { Micros } from "@/server/lib/time";
import { attemptOf } from "@/server/rules/attempts/attempt";
import { about, type Entry } from "@/server/rules/entry";
import { newCohort, withOutcome, withTry } from "@/server/rules/reliability/cohort";
import { isTry, outcomeOf, type Try } from "@/server/rules/reliability/outcome";
import { costOf, spendingId } from "@/server/rules/reliability/spending";
import { WINDOW_OUTCOMES } from "@/server/rules/reliability/window";

/** A cohort's outcomes, oldest first. */
type Lines = { included: Outcome[]; decided: Outcome[]; excluded: Outcome[] };

/** The workbench's own rules from attempts to cohorts, with memory in place of its tables. */
export class Counts {
  readonly cohorts = new Map<string, Cohort>();
  readonly #histories = new Map<string, Entry[]>();
  readonly #tries = new Map<string, Map<string, Try>>();
  readonly #outcomes = new Map<string, Outcome>();
  readonly #lines = new Map<string, Lines>();
  readonly #spent = new Map<string, number>();

  /** Takes in entries of one commit, and gives the cohorts that they changed. */
  fold(fresh: Entry[]): string[] {
    const changes = [...groupBy(about(fresh, "att"), ({ subject }) => subject)].flatMap(([id, own]) =>
      this.#foldTry(id, own),
    );
    const ordered = sortBy(changes, ({ after }) => [after.report.seq]);
    return [...groupBy(ordered, ({ after }) => after.cohortId)].flatMap(([id, own]) =>
      this.#foldCohort(id, own) ? [id] : [],
    );
  }

  spentUsd(project: string, now: Micros): number {
    return this.#spent.get(spendingId(project, now)) ?? 0;
  }

  excludedSince(cohortId: string, start: Micros): Tally["excluded"] {
    const recent = this.#linesOf(cohortId).excluded.filter(({ occurredAt }) => occurredAt >= start);
    const byReason = groupBy(recent, ({ excluded }) => excluded);
    return Object.fromEntries([...byReason].map(([reason, own]) => [reason, own.length]));
  }

  #foldTry(id: string, fresh: Entry[]): Change<Try>[] {
    const history = [...(this.#histories.get(id) ?? []), ...fresh];
    this.#histories.set(id, history);
    const after = attemptOf(history);
    if (!isTry(after)) return [];
    const siblings = this.#tries.get(after.outcomeId) ?? new Map<string, Try>();
    const before = siblings.get(id);
    this.#tries.set(after.outcomeId, siblings.set(id, after));
    const spent = this.spentUsd(after.project, after.occurredAt) + costOf(after) - costOf(before);
    this.#spent.set(spendingId(after.project, after.occurredAt), Number(spent.toFixed(9)));
    return isDeepStrictEqual(before, after) ? [] : [{ before, after }];
  }

  #foldCohort(id: string, tries: Change<Try>[]): boolean {
    const before = this.cohorts.get(id);
    const start = before ?? (tries[0] && newCohort(tries[0].after, 0));
    if (!start) return false;
    const outcomes = distinct(tries.map(({ after }) => after.outcomeId)).map((each) =>
      this.#foldOutcome(each),
    );
    const { included, decided } = this.#linesOf(id);
    const counted = outcomes.reduce(withOutcome, tries.reduce(withTry, start));
    const after = { ...counted, recent: latestMarks(included), decided: latestMarks(decided) };
    this.cohorts.set(id, after);
    return !isDeepStrictEqual(before, after);
  }

  #foldOutcome(id: string): Change<Outcome> {
    const before = this.#outcomes.get(id);
    const after = outcomeOf([...(this.#tries.get(id)?.values() ?? [])]);
    this.#outcomes.set(id, after);
    if (before) for (const line of this.#linesWith(before)) line.splice(line.lastIndexOf(before), 1);
    for (const line of this.#linesWith(after)) line.splice(placeOf(after, line), 0, after);
    return { before, after };
  }

  #linesWith(outcome: Outcome): Outcome[][] {
    const { included, decided, excluded } = this.#linesOf(outcome.cohortId);
    if (!outcome.class) return [excluded];
    return outcome.class === "passed" || outcome.class === "failed" ? [included, decided] : [included];
  }

  #linesOf(cohortId: string): Lines {
    const lines = this.#lines.get(cohortId) ?? { included: [], decided: [], excluded: [] };
    this.#lines.set(cohortId, lines);
    return lines;
  }
}

function latestMarks(line: Outcome[]): Mark[] {
  return line
    .slice(-WINDOW_OUTCOMES)
    .reverse()
    .flatMap((outcome): Mark[] => (outcome.class ? [[outcome.occurredAt, outcome.class]] : []));
}

function placeOf(outcome: Outcome, line: Outcome[]): number {
  // As bytes, which is how the database orders work items.
  const keyOf = ({ occurredAt, workItem }: Outcome): SortKey => [
    occurredAt,
    Buffer.from(workItem).toString("latin1"),
  ];
  const key = keyOf(outcome);
  let [low, high] = [0, line.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (compareKeys(keyOf(line[middle] ?? outcome), key) < 0) low = middle + 1;
    else high = middle;
  }
  return low;
}
