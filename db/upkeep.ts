import type { Sql } from "postgres";

const MIB = 1024 * 1024;
const LOOK_EVERY_MS = 5_000;
const LONGEST_WAIT_MS = 60 * 60_000;
// About a thousand records: enough to make the planner's statistics wrong.
const WORTH_IT_BYTES = 2 * MIB;
// An import that goes on is interrupted this often, so that the log stays small.
const OVERDUE_BYTES = 128 * MIB;
const QUIET_BYTES = MIB / 8;

/** How much the write-ahead log has grown, which tells of an import without the import having to say so. */
export type Growth = { sinceUpkeepBytes: number; sinceLastLookBytes: number; sinceUpkeepMs: number };

export function upkeepIsDue({ sinceUpkeepBytes, sinceLastLookBytes, sinceUpkeepMs }: Growth): boolean {
  if (sinceUpkeepBytes >= OVERDUE_BYTES) return true;
  if (sinceUpkeepBytes >= WORTH_IT_BYTES && sinceLastLookBytes < QUIET_BYTES) return true;
  return sinceUpkeepMs >= LONGEST_WAIT_MS;
}

/** Table by table, so that requests get their turn in between. */
export async function runUpkeep(client: Sql): Promise<void> {
  const tables = await client`select tablename from pg_tables where schemaname = 'public'`;
  for (const { tablename } of tables) await client`vacuum (analyze) ${client(tablename)}`;
  await client`checkpoint`;
}

/** Does for the embedded database what a server's autovacuum and checkpointer do. */
export async function startUpkeep(client: Sql): Promise<{ stop(): Promise<void> }> {
  let lastLook = await logPosition(client);
  let done = { position: lastLook, atMs: performance.now() };
  let running: Promise<void> | undefined;

  async function look(): Promise<void> {
    const position = await logPosition(client);
    const due = upkeepIsDue({
      sinceUpkeepBytes: position - done.position,
      sinceLastLookBytes: position - lastLook,
      sinceUpkeepMs: performance.now() - done.atMs,
    });
    lastLook = position;
    if (!due) return;
    await runUpkeep(client);
    done = { position: await logPosition(client), atMs: performance.now() };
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
