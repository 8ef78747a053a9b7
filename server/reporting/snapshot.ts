import { sql } from "drizzle-orm";
import { whileWanted } from "@/db/cancel";
import type { Database, Queries } from "@/db/database";
import type { Project } from "@/db/schema/access";
import type { Finding } from "@/db/schema/sentinel";
import { type Caller, may, noSuchProject } from "@/server/access/caller";
import { listProjects } from "@/server/access/projects";
import { invalid } from "@/server/contract/parse";
import { Problem } from "@/server/contract/problem";
import type { Moment } from "@/server/contract/requests/query";
import { presentTime, READ_ONLY, readClock, SERVER_CLOCK } from "@/server/ledger/clock";
import { loadWatermark } from "@/server/ledger/history";
import { CANNOT_RECORD } from "@/server/ledger/room";
import { loadSecret } from "@/server/ledger/secrets";
import { PLANNING } from "@/server/ledger/sql";
import type { StateTable, View } from "@/server/ledger/state";
import type { Trouble } from "@/server/ledger/troubles";
import { listTroubles } from "@/server/ledger/troubles";
import { type Micros, micros } from "@/server/lib/time";
import { INSTANCE } from "@/server/rules/entry";

const STATEMENT_TIMEOUT = "15s";

/** All that a selector may see: one read-only transaction, one position, and the caller's projects. */
export type Snapshot = View & {
  caller: Caller;
  /** Every project that the caller may read, whatever the filter. */
  authorized: Project[];
  /** The keys of those that the `project` filter leaves. */
  projects: string[];
  /** The same, with the instance's own ledger for an admin. */
  ledgers: string[];
  /** The time by which staleness and windows are judged. The watermark selects the rows. */
  asOf: Micros;
  now: Micros;
  historical: boolean;
  /** Known only for the present. */
  troubles: Trouble[];
  cursorSecret: string;
  memory: Memory;
};

/** What one process has read from one database. */
type Memory = {
  /** By table and project, the rows as they stood at a position. */
  subjects: Map<StateTable, Map<string, Held>>;
  findings?: { rebuiltAt: Micros; versions: Map<string, Finding> };
};
export type Held = {
  rebuiltAt: Micros | null;
  position: Micros;
  versions: { validFrom: Micros; row: { id: string } }[];
};

const memories = new WeakMap<Queries, { started: unknown; memory: Memory }>();

/** A server that has started anew may be a standby or a restored copy, which lacks commits that were read. */
function findSubjectCache({ queries }: Database, started: unknown): Memory {
  const known = memories.get(queries);
  const kept = known && known.started === started ? known : { started, memory: { subjects: new Map() } };
  memories.set(queries, kept);
  return kept.memory;
}

/** The snapshot of an earlier page. */
export type Pinned = { watermark: Micros; asOf: Micros; projects: string[] | null };

/** An export from a page of the present names that page's instant, and is no look at the past. */
export type Seen = { seenAsPresent?: boolean };

/** The one way in for pages, replies and exports. */
export async function read<Result>(
  db: Database,
  caller: Caller,
  moment: Moment & { pinned?: Pinned } & Seen,
  select: (snapshot: Snapshot) => Promise<Result>,
): Promise<Result> {
  if (caller.agent !== null)
    throw new Problem("forbidden", "An agent's token may report and ask for admission, and reads nothing.");
  const { pinned } = moment;
  const past = pinned ?? (await settledPast(db, moment));
  const cursorSecret = await loadSecret(db, "cursor");

  return whileWanted(db).transaction(async (tx) => {
    const [[head], own] = await Promise.all([
      tx.execute(sql`select position, ${SERVER_CLOCK} as clock, ${CANNOT_RECORD} as cannot_record, ${PLANNING},
        pg_postmaster_start_time()::text as started,
        set_config('statement_timeout', ${STATEMENT_TIMEOUT}, true) from head`),
      listProjects(tx, caller),
    ]);
    const [position, clock] = [Number(head?.position), readClock(db, head?.clock)];
    const now = Math.max(position, clock.believed);
    const readable = own.filter(({ key }) => may(caller, "read", key));
    const authorized = pinned ? stillAuthorized(caller, readable, pinned) : readable;
    const keys = authorized.map(({ key }) => key);
    if (moment.project && !keys.includes(moment.project)) throw noSuchProject(moment.project);
    const instance = caller.admin ? [INSTANCE] : [];
    const watermark = await loadWatermark({ tx, watermark: past?.watermark ?? now }, [...keys, ...instance]);
    const projects = moment.project ? [moment.project] : keys;
    const ledgers = moment.project ? projects : [...keys, ...instance];
    const asOf = past?.asOf ?? now;
    return select({
      tx,
      watermark,
      caller,
      authorized,
      projects,
      ledgers,
      asOf,
      now,
      historical: Boolean(moment.at) && !moment.seenAsPresent,
      troubles: past ? [] : listTroubles(position, clock, head?.cannot_record === true),
      cursorSecret,
      memory: findSubjectCache(db, head?.started),
    });
  }, READ_ONLY);
}

export function authorizedKeys({ authorized }: Snapshot): string[] {
  return authorized.map(({ key }) => key);
}

/** The projects that the filter leaves, of those that existed by then. */
export function projectsShown({ authorized, projects, watermark }: Snapshot): Project[] {
  return authorized.filter(({ key, createdAt }) => projects.includes(key) && createdAt <= watermark);
}

/** What the caller may not see answers exactly as what does not exist. */
export function visible<Row extends { project: string }>(
  snapshot: Snapshot,
  row: Row | undefined,
): Row | undefined {
  const allowed =
    row &&
    (row.project === INSTANCE ? snapshot.caller.admin : authorizedKeys(snapshot).includes(row.project));
  return allowed ? row : undefined;
}

/** Runs a selector once per snapshot, however many parts of a page ask for it. */
export function once<Result>(
  select: (snapshot: Snapshot) => Promise<Result>,
): (snapshot: Snapshot) => Promise<Result> {
  const results = new WeakMap<Snapshot, Promise<Result>>();
  return (snapshot) => {
    const result = results.get(snapshot) ?? select(snapshot);
    results.set(snapshot, result);
    return result;
  };
}

function stillAuthorized(caller: Caller, readable: Project[], { projects }: Pinned): Project[] {
  const kept = readable.filter(({ key }) => projects?.includes(key) ?? true);
  if (projects ? kept.length < projects.length : !caller.admin) {
    throw new Problem(
      "forbidden",
      "You have lost access to a project that this list covers. Start again from its first page.",
    );
  }
  return kept;
}

async function settledPast(db: Database, moment: Moment): Promise<Omit<Pinned, "projects"> | null> {
  if (!moment.at) {
    if (moment.asOf) throw invalid("asOf goes with at; give both", "asOf");
    return null;
  }
  const watermark = micros(moment.at);
  const asOf = micros(moment.asOf ?? moment.at);
  const now = await presentTime(db);
  if (watermark > now) throw invalid("at is in the future; give a past instant", "at");
  if (asOf > now || asOf < watermark) throw invalid("asOf must lie between at and now", "asOf");
  // A commit in flight may hold an earlier position. This waits for it, and keeps every later one
  // past this instant, even if the clock steps back. So the instant reads the same for ever.
  await db.queries.execute(sql`update head set position = ${watermark} where position < ${watermark}`);
  return { watermark, asOf };
}
