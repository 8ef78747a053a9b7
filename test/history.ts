import type { Cohort, Mark } from "@/db/schema/reliability";
import { systemCaller } from "@/server/access/caller";
import type { Role } from "@/server/contract/access";
import type { OutcomeClass } from "@/server/contract/outcome";
import { DEFAULT_POLICY } from "@/server/contract/policy";
import { prepare } from "@/server/intake/evidence/prepare";
import { groupBy } from "@/server/lib/collections";
import { type Micros, micros, SECOND } from "@/server/lib/time";
import { deriveAttempt } from "@/server/rules/attempts/attempt";
import { toDraft } from "@/server/rules/drafts";
import type { Draft, Entry } from "@/server/rules/entry";
import { listDefinitions } from "@/server/rules/proofs/definition";
import { deriveProof } from "@/server/rules/proofs/proof";
import { newCohort } from "@/server/rules/reliability/cohort";
import type { Try } from "@/server/rules/reliability/outcome";
import { isDecided, tallyOutcomes, WINDOW_OUTCOMES } from "@/server/rules/reliability/window";
import { RULES } from "@/server/rules/versions";
import { attempt, freshId, goal, type Sendable, stamped } from "./records";

// Entries and rows without a database, for the tests of pure rules.

export const NOW = micros("2026-03-02T09:00:00Z");

let seq = 0;

export function entryOf(draft: Draft, role: Role = "operator", position = NOW) {
  const sender = { kind: "token", id: role, name: role, role };
  return {
    id: freshId("e"),
    project: "shop",
    seq: ++seq,
    position,
    schemaVersion: RULES.version,
    occurredAt: position,
    sender,
    ...draft,
  } as Entry;
}

/** Records as the drafts that intake makes of them. */
export function draftsBy(
  role: Role,
  { project, now }: { project: string; now: Micros },
  ...records: Sendable[]
): Draft[] {
  return prepare(systemCaller("Test"), stamped(records, project, now)).map((record) => ({
    ...toDraft(record, { policy: DEFAULT_POLICY, goalVersions: new Map() }),
    id: record.entryId,
    sender: { kind: "token", id: role, name: role, role },
    occurredAt: record.occurredAt,
    fingerprint: record.fingerprint,
  }));
}

/** The same as entries, each under its record's id. They all arrive at `NOW`. */
export function sentBy(role: Role, ...records: Sendable[]): Entry[] {
  const all = stamped(records, "shop", NOW) as { id: string }[];
  return draftsBy(role, { project: "shop", now: NOW }, all).map((draft, at) =>
    entryOf({ ...draft, id: all[at]!.id }, role),
  );
}

export const sent = (...records: Sendable[]) => sentBy("verifier", ...records);

export const tryOf = (...records: Sendable[]) => deriveAttempt(sent(records)) as Try;

export const proofsOf = (...records: Sendable[]) =>
  [...groupBy(sent(records), ({ subject }) => subject).values()].map(deriveProof);

export const definitionOf = (fields?: Parameters<typeof goal>[1]) =>
  listDefinitions(sent(goal("build", fields)))[0]!;

const LETTERS: Record<string, OutcomeClass> = { p: "passed", f: "failed", n: "notTested" };

/** A cohort from its outcomes, oldest first: "20p 1f 3n" is 20 passed, 1 failed, then 3 not tested. */
export function cohortWith(outcomes: string, newest: Micros = NOW): Cohort {
  const marks = [...outcomes.matchAll(/(\d+)([pfn])/g)]
    .flatMap(([, count, letter]) => Array<OutcomeClass>(Number(count)).fill(LETTERS[letter!]!))
    .toReversed()
    .map((outcome, index): Mark => [newest - index * SECOND, outcome]);
  return {
    ...newCohort(tryOf(attempt("a")), NOW),
    allTime: tallyOutcomes(marks),
    recent: marks.slice(0, WINDOW_OUTCOMES),
    decided: marks.filter(isDecided).slice(0, WINDOW_OUTCOMES),
    activeAt: newest,
  };
}
