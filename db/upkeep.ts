import type { Sql } from "postgres";
import { afterQuestions } from "./right-of-way";

const MIB = 1024 * 1024;
const LOOK_EVERY_MS = 5_000;
const LONGEST_WAIT_MS = 60 * 60_000;
// About a thousand records: enough to make the planner's statistics wrong.
const WORTH_IT_BYTES = 2 * MIB;
// An import that goes on is interrupted this often, so that the log stays small.
const OVERDUE_BYTES = 128 * MIB;
const QUIET_BYTES = MIB / 8;
// A vacuum of more than these 8 MiB holds requests up noticeably.
const LARGE_PAGES = 1024;

/** How much the write-ahead log has grown, which tells of an import without the import having to say so. */
export type Growth = { sinceUpkeepBytes: number; sinceLastLookBytes: number; sinceUpkeepMs: number };

export function upkeepIsDue({ sinceUpkeepBytes, sinceLastLookBytes, sinceUpkeepMs }: Growth): boolean {
  if (sinceUpkeepBytes >= OVERDUE_BYTES) return true;
  if (sinceUpkeepBytes >= WORTH_IT_BYTES && sinceLastLookBytes < QUIET_BYTES) return true;
  return sinceUpkeepMs >= LONGEST_WAIT_MS;
}

/**
 * Table by table, so that requests get their turn in between. Unless it is to be thorough, a large table
 * waits until it has grown by a tenth.
 */
export async function runUpkeep(client: Sql, { thorough = false } = {}): Promise<void> {
  const tables = await client`
    select relname as tablename from pg_class where relnamespace = 'public'::regnamespace and relkind = 'r'
      and (${thorough} or relpages < ${LARGE_PAGES} or pg_relation_size(oid) / 8192 > relpages * 1.1)`;
  const statements = tables.flatMap(({ tablename }) => [
    client`vacuum ${client(tablename)}`,
    client`analyze ${client(tablename)}`,
  ]);
  for (const statement of [...statements, client`checkpoint`]) {
    await afterQuestions();
    await statement;
  }
}

/** Does for the embedded database what a server's autovacuum and checkpointer do. */
export async function startUpkeep(client: Sql): Promise<{ stop(): Promise<void> }> {
  let lastLook = await logPosition(client);
  let done = lastLook;
  let thoroughAtMs = performance.now();
  let running: Promise<void> | undefined;

  async function look(): Promise<void> {
    const position = await logPosition(client);
    const sinceUpkeepMs = performance.now() - thoroughAtMs;
    const due = upkeepIsDue({
      sinceUpkeepBytes: position - done,
      sinceLastLookBytes: position - lastLook,
      sinceUpkeepMs,
    });
    lastLook = position;
    if (!due) return;
    const thorough = sinceUpkeepMs >= LONGEST_WAIT_MS;
    await runUpkeep(client, { thorough });
    if (thorough) thoroughAtMs = performance.now();
    done = await logPosition(client);
  }

  const timer = setInterval(() => {
    running ??= look()
      .catch((error: Error) => console.error(`The database's upkeep failed: ${error.message}`))
      .finally(() => {
        running = undefined;
      });
  }, LOOK_EVERY_MS).unref();

  return {
    stop: async () => {
      clearInterval(timer);
      await running;
    },
  };
}

async function logPosition(client: Sql): Promise<number> {
  const [row] = await client`select pg_current_wal_insert_lsn() - '0/0' as bytes`;
  return Number(row?.bytes);
}
