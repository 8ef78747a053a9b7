import type { PgDatabase } from "drizzle-orm/pg-core";
import type { PostgresJsQueryResultHKT } from "drizzle-orm/postgres-js";
import type { Micros } from "@/server/lib/time";
import { processWide } from "./process-wide";

/** A connection or a transaction. */
export type Queries = PgDatabase<PostgresJsQueryResultHKT>;

export type Database = {
  /** The embedded database has one connection: inside a transaction, a query through this waits for ever. */
  queries: Queries;
  embedded: boolean;
  /** The same connection, for work that stops when the signal aborts. */
  until(signal: AbortSignal): Queries;
  /**
   * Only where there is one connection. It runs statements in transactions of a few milliseconds, each of which
   * begins with `setUp`, so that other requests get their turn in between.
   */
  stepwise?: (setUp: string) => Queries;
  /** Stands in for the database's clock. */
  clock?: () => Micros;
};

// The command opens it, and the web app uses it. The embedded database takes one connection.
const shared = processWide<{ database?: Database }>("database", () => ({}));

export function shareDatabase(database: Database): void {
  shared.database = database;
}

export function sharedDatabase(): Database {
  const { database } = shared;
  if (!database) throw new Error("No database is open. Start the workbench with `ewb serve`.");
  return database;
}

/** The message of an error's first cause. Drizzle's own repeats the query's parameters, which may be anything. */
export function rootMessage(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return error.cause instanceof Error ? rootMessage(error.cause) : error.message;
}

// The driver's and the socket's codes, and the server's classes for a lost connection, a shutdown and too many clients.
const UNREACHABLE =
  /^(CONNECT(ION)?_|ECONN|EPIPE$|ENOENT$|ETIMEDOUT$|E(HOST|NET)UNREACH$|ENOTFOUND$|EAI_AGAIN$|08|57P|53300$)/;

export function isUnreachable(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  return UNREACHABLE.test((error as NodeJS.ErrnoException).code ?? "") || isUnreachable(error.cause);
}

// A full disk, a failing one, and a server that only reads, as a standby does.
const UNWRITABLE = ["53100", "58030", "25006"];

export function isUnwritable(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  const { code = "", message } = error as NodeJS.ErrnoException;
  // A quota or a limit on the size of files has no code of its own.
  const overLimit = code === "XX000" && /^could not (extend|write)/.test(message);
  return overLimit || UNWRITABLE.includes(code) || isUnwritable(error.cause);
}

/** Whether a statement was refused only because an earlier one of its transaction had failed. */
export function isAborted(error: unknown): boolean {
  return (
    error instanceof Error && ((error as NodeJS.ErrnoException).code === "25P02" || isAborted(error.cause))
  );
}

/** For a statement on the way of every request, where building it would take longer than running it. */
export function builtOnce<Statement>(build: (tx: Queries) => Statement): (tx: Queries) => Statement {
  const built = new WeakMap<Queries, Statement>();
  return (tx) => {
    const statement = built.get(tx) ?? build(tx);
    built.set(tx, statement);
    return statement;
  };
}
