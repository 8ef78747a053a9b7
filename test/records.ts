import type * as z from "zod";
import type { CriterionState, Dimensions, Verdict } from "@/server/contract/records/attempt";
import type { ProofResult } from "@/server/contract/records/proof";
import type { EvidenceInput } from "@/server/contract/records/record";
import { CHECK_VERIFIER, type CheckVerdict } from "@/server/contract/verdicts";
import { formatTime, type Micros } from "@/server/lib/time";

type Stamp = { project: string; occurredAt: string };
type Input<Type> = Extract<EvidenceInput, { type: Type }>;
/** A record whose project and time are filled in when it is sent, unless it gives its own. */
export type Unstamped<Type> = Omit<Input<Type>, keyof Stamp> & Partial<Stamp>;
type Fields<Type> = Partial<Input<Type>>;
type AttemptFields = Omit<Fields<"attempt">, "cohort"> & { cohort?: Partial<z.input<typeof Dimensions>> };

/** Records, or lists of them at any depth. */
export type Sendable = object | Sendable[];

export const COHORT: Dimensions = {
  resource: "api",
  capability: "fix-bug",
  agent: "coder",
  harness: "1",
  model: "small",
  config: null,
};

let serial = 0;

/** Unique, and sorts in the order made. */
export function freshId(prefix: string) {
  return `${prefix}${String(++serial).padStart(6, "0")}`;
}

export function stamped(records: Sendable[], project: string, now: Micros): object[] {
  return records.flatMap((record) =>
    Array.isArray(record)
      ? stamped(record, project, now)
      : { project, occurredAt: formatTime(now), ...record },
  );
}

export function attempt(id: string, { cohort, ...fields }: AttemptFields = {}): Unstamped<"attempt"> {
  return { type: "attempt", id, cohort: { ...COHORT, ...cohort }, result: "completed", ...fields };
}

/** An attempt in acme/shop that links to a pull request. */
export function pullRequest(title: string, link: { ref?: string; url?: string }): Unstamped<"attempt"> {
  return attempt(title, {
    title,
    cohort: { resource: "acme/shop" },
    links: [{ kind: "pull_request", ...link }],
  });
}

export function verification(
  attempt: string,
  state: CriterionState = "passed",
  fields: Fields<"verification"> = {},
): Unstamped<"verification"> {
  const verifier = { id: "ci", kind: "deterministic" };
  const criteria = [{ key: "tests", state }];
  return { type: "verification", id: freshId("v"), attempt, verifier, criteria, ...fields };
}

/** A check of the goal `tests`, on a tree of its own unless one is given. */
export function check(
  attempt: string,
  verdict: CheckVerdict,
  found: object = {},
  fields: Fields<"verification"> = {},
) {
  const recorded = {
    verdict,
    summary: verdict,
    base: freshId("base"),
    head: null,
    tree: freshId("tree"),
    goals: [{ key: "tests", verdict }],
    ...found,
  };
  return verification(attempt, "passed", {
    verifier: { id: CHECK_VERIFIER, kind: "deterministic" },
    criteria: null,
    check: recorded,
    ...fields,
  });
}

/** Attempts, each with a check of this verdict. */
export function checked(count: number, verdict: CheckVerdict, fields: AttemptFields = {}) {
  return Array.from({ length: count }, () => freshId("a")).flatMap((id) => [
    attempt(id, fields),
    check(id, verdict),
  ]);
}

export function judgement(
  attempt: string,
  verdict: Verdict,
  fields: Fields<"judgement"> = {},
): Unstamped<"judgement"> {
  return { type: "judgement", id: freshId("j"), attempt, verdict, ...fields };
}

export function goal(key: string, fields: Fields<"goal"> = {}): Unstamped<"goal"> {
  const id = `${key}@${fields.version ?? 1}`;
  return { type: "goal", id, key, resource: COHORT.resource, branch: "main", ...fields };
}

export function proof(
  goal: string,
  commit: string | null,
  result: ProofResult,
  fields: Fields<"proof"> = {},
): Unstamped<"proof"> {
  return { type: "proof", id: freshId("p"), goal, commit, result, ...fields };
}

/** Attempts, each with a verification in this state. */
export function verified(count: number, state: CriterionState = "passed", fields: AttemptFields = {}) {
  const time = fields.occurredAt ? { occurredAt: fields.occurredAt } : {};
  return Array.from({ length: count }, () => freshId("a")).flatMap((id) => [
    attempt(id, fields),
    verification(id, state, time),
  ]);
}

export function unverified(count: number, fields: AttemptFields = {}) {
  return Array.from({ length: count }, () => attempt(freshId("a"), fields));
}
