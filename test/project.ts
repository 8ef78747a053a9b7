import assert from "node:assert/strict";
import { sql } from "drizzle-orm";
import type { Database } from "@/db/database";
import { levels } from "@/db/schema/autonomy";
import { entries } from "@/db/schema/ledger";
import { goals } from "@/db/schema/proofs";
import { cohorts } from "@/db/schema/reliability";
import { findings } from "@/db/schema/sentinel";
import { attempts } from "@/db/schema/verification";
import { type Caller, systemCaller } from "@/server/access/caller";
import { createProject } from "@/server/access/projects";
import { callerOfToken, createToken } from "@/server/access/tokens";
import { ROLES, type Role } from "@/server/contract/access";
import { ids } from "@/server/contract/ids";
import type { Dimensions } from "@/server/contract/records/attempt";
import type { ActionName } from "@/server/contract/requests/action";
import { act } from "@/server/intake/actions/act";
import { askAdmission } from "@/server/intake/admission/admit";
import { receive } from "@/server/intake/evidence/receive";
import { sweepProject } from "@/server/jobs/sweep";
import { selectEntries } from "@/server/ledger/history";
import { currentRows, type StateTable } from "@/server/ledger/state";
import { formatTime, type Micros, micros, SECOND } from "@/server/lib/time";
import { type Entry, type EntryType, ofType } from "@/server/rules/entry";
import { useDatabase } from "./database";
import { COHORT, freshId, type Sendable, stamped } from "./records";

const START = micros("2026-03-02T09:00:00Z");
const SETUP = systemCaller("Setup");

export type TestProject = Awaited<ReturnType<typeof openProject>>;

/**
 * One database for the file, and a maker of projects in it: `const shop = await newProject()`.
 * They share a clock that moves a second with each step, and otherwise only by `pass`.
 */
export function useProjects(): (key?: string) => Promise<TestProject> {
  const database = useDatabase();
  const clock = { now: START };
  return (key = freshId("shop")) => openProject({ ...database(), clock: () => clock.now }, clock, key);
}

async function openProject(db: Database, clock: { now: Micros }, key: string) {
  await createProject(db, SETUP, { key, classification: "internal", sample: false });
  const tokens = {} as Record<Role, string>;
  const callers = {} as Record<Role, Caller>;
  for (const role of ROLES) {
    const projects = role === "admin" ? [] : [key];
    const agent = role === "agent" ? COHORT.agent : null;
    tokens[role] = (await createToken(db, SETUP, { name: role, role, projects, agent })).secret;
    callers[role] = (await callerOfToken(db, tokens[role]))!;
  }

  const pass = (span: Micros) => {
    clock.now += span;
    return clock.now;
  };
  const rows = <Table extends StateTable>(table: Table) =>
    currentRows({ tx: db.queries, watermark: clock.now }, table, sql`project = ${key} order by id`);
  const row = async <Table extends StateTable>(table: Table, id: string) => {
    const [found] = await currentRows({ tx: db.queries, watermark: clock.now }, table, sql`id = ${id}`);
    assert(found, `There is no row ${id}.`);
    return found;
  };
  const cohortId = (dimensions?: Partial<Dimensions>) => ids.cohort(key, { ...COHORT, ...dimensions });

  /** Everything that one role, or one caller, does. */
  const as = (who: Role | Caller, caller = typeof who === "string" ? callers[who] : who) => ({
    send: (...records: Sendable[]) => receive(db, caller, stamped(records, key, pass(SECOND))),
    /** The subject is any row or item, and the action expects the revision that it has. */
    act(action: ActionName, { id, revision }: { id: string; revision: number }, fields: object = {}) {
      pass(SECOND);
      const request = { requestId: freshId("r"), action, subject: id, expectedRevision: revision };
      return act(db, caller, { ...request, reason: "Seen to", ...fields });
    },
    /** The answer, with its reasons as codes. */
    async admit(level: number, dimensions?: Partial<Dimensions>) {
      pass(SECOND);
      const request = { project: key, cohort: { ...COHORT, ...dimensions }, level };
      const { reasons, ...answer } = await askAdmission(db, caller, request);
      return { ...answer, reasons: reasons.map(({ code }) => code) };
    },
  });

  return {
    db,
    key,
    /** A token of each role. The agent's is bound to the agent of `COHORT`. */
    tokens,
    callers,
    as,
    /** The same for the token of another agent. */
    async asAgent(agent: string) {
      const { secret } = await createToken(db, SETUP, { name: agent, role: "agent", projects: [key], agent });
      return as((await callerOfToken(db, secret))!);
    },
    send: as("verifier").send,
    act: as("operator").act,
    admit: as("verifier").admit,
    /** Lets the time pass, then sweeps. */
    sweep(after: Micros = SECOND) {
      pass(after);
      return sweepProject(db, key);
    },
    async setPolicy(policy: object) {
      const revision = 1 + (await this.entries("policy.updated")).length;
      const answer = await as("admin").act("policy.update", { id: key, revision }, { policy });
      assert.equal(answer.state, "confirmed");
    },

    pass,
    now: () => clock.now,
    /** As a record spells a time. */
    ago: (span: Micros) => formatTime(clock.now - span),
    ahead: (span: Micros) => formatTime(clock.now + span),

    /** The project's present rows of a state table. */
    rows,
    cohortId,
    attempt: (id: string) => row(attempts, ids.attempt(key, id)),
    goal: (goalKey: string) => row(goals, ids.goal(key, goalKey)),
    cohort: (dimensions?: Partial<Dimensions>) => row(cohorts, cohortId(dimensions)),
    /** The subject of the autonomy actions. */
    level: (dimensions?: Partial<Dimensions>) => row(levels, cohortId(dimensions)),
    /** The one finding of this detector, in whatever state. */
    async finding(detector: string) {
      const [found, ...others] = (await rows(findings)).filter((finding) => finding.detector === detector);
      assert(found && others.length === 0, `There is not exactly one ${detector} finding.`);
      return found;
    },
    /** The detectors whose findings are open, sorted. */
    openFindings: async () =>
      (await rows(findings)).flatMap(({ state, detector }) => (state === "resolved" ? [] : detector)).sort(),
    /** The project's ledger, or its entries of these types. */
    async entries<Type extends EntryType = EntryType>(...types: Type[]): Promise<Entry<Type>[]> {
      const all = await selectEntries(
        db.queries,
        sql`select * from ${entries} where project = ${key} order by seq`,
      );
      return types.length > 0 ? ofType(all, ...types) : (all as Entry<Type>[]);
    },
  };
}
