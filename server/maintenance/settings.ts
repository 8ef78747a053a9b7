import { sql } from "drizzle-orm";
import type { Database } from "@/db/database";
import { oidcSettings } from "@/server/access/oidc";
import { ADMIN_TOKEN_LENGTH_MIN } from "@/server/access/tokens";
import { explain, inFull } from "@/server/contract/reasons";
import type { Check } from "@/server/contract/replies/maintenance";
import { readClock, SERVER_CLOCK } from "@/server/ledger/clock";
import { CANNOT_RECORD } from "@/server/ledger/room";
import { listTroubles } from "@/server/ledger/troubles";
import { formatTime } from "@/server/lib/time";
import { SWEEP_OVERDUE } from "@/server/reporting/status";

export type Verdict = Pick<Check, "state" | "detail">;

export const ok = (detail: string): Verdict => ({ state: "ok", detail });
export const warning = (detail: string): Verdict => ({ state: "warning", detail });
export const failed = (detail: string): Verdict => ({ state: "failed", detail });

type Facts = {
  version: string;
  durable: boolean;
  guarded: boolean;
  head: string;
  now: string;
  full: boolean;
  swept: string | null;
};

/** The database's settings, and those of the process that runs this. */
export async function checkSettings(db: Database): Promise<Check[]> {
  const [facts] = await db.queries.execute<Facts>(sql`
    select split_part(current_setting('server_version'), ' ', 1) as version,
      current_setting('fsync') = 'on' and current_setting('synchronous_commit') <> 'off' as durable,
      exists (select from pg_trigger where tgname = 'entries_append_only' and tgenabled in ('O', 'A')) as guarded,
      position as head, ${SERVER_CLOCK} as now, ${CANNOT_RECORD} as full,
      (select min(coalesce(swept_at, created_at)) from projects) as swept
    from head`);
  if (!facts)
    return [{ name: "database", project: null, ...failed("The table head is empty. Restore a backup.") }];
  const clock = readClock(db, facts.now);
  const [now, swept] = [clock.believed, Number(facts.swept ?? clock.believed)];
  const [drift] = listTroubles(Number(facts.head), clock, false);
  const database = `${db.embedded ? "Embedded PostgreSQL" : "A PostgreSQL server,"} ${facts.version}`;
  const verdicts = {
    settings: checkEnvironment(),
    database: facts.durable
      ? ok(`${database}, with durable commits`)
      : warning(`${database}. With fsync or synchronous_commit off, a crash can lose acknowledged records.`),
    trigger: facts.guarded
      ? ok("The ledger refuses changes")
      : failed(
          "The trigger entries_append_only is missing or disabled, so the ledger can be changed. Enable it.",
        ),
    room: facts.full ? failed(inFull("cannot_record")) : ok("No write has been refused"),
    clock: drift ? warning(`${drift.detail} ${explain(drift.code).next}`) : ok("Not behind the last commit"),
    sweep:
      now - swept > SWEEP_OVERDUE
        ? warning(`A project has not been swept since ${formatTime(swept)}. Check that a worker is running.`)
        : ok("No project is overdue"),
  };
  return Object.entries(verdicts).map(([name, verdict]) => ({ name, project: null, ...verdict }));
}

function checkEnvironment(): Verdict {
  const token = process.env.EWB_ADMIN_TOKEN;
  if (token && token.length < ADMIN_TOKEN_LENGTH_MIN)
    return failed(`EWB_ADMIN_TOKEN must be ${ADMIN_TOKEN_LENGTH_MIN} characters or more.`);
  try {
    return ok(
      `Node ${process.versions.node}; OIDC is ${oidcSettings() ? "on" : "off"}; EWB_ADMIN_TOKEN is ${token ? "set" : "not set"}`,
    );
  } catch (error) {
    return failed((error as Error).message);
  }
}
