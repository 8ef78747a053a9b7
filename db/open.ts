import postgres, { type Sql } from "postgres";
import { Problem } from "@/server/contract/problem";
import type { Database } from "./database";
import { databaseOver } from "./driver";
import { startHost } from "./embedded";
import { applyMigrations } from "./migrate";
import { startUpkeep } from "./upkeep";

export type DatabaseLocation = {
  /** A PostgreSQL server. Without one, the embedded database in `dataDir`. */
  url?: string;
  dataDir: string;
  /** Called if the embedded database's process dies and cannot be started again. */
  onLost?: (message: string) => void;
  /** False leaves the schema as it is, for a restore, which begins with its backup's. */
  migrate?: boolean;
};

export type OpenDatabase = Database & { close(): Promise<void> };

const SERVER_VERSION_MIN = 15;
const CLOSE = { timeout: 5 };
const COMMON = {
  onnotice: () => {},
  connect_timeout: 10,
  // The driver's own pause grows to 20 seconds, for which an outage would outlast its cause.
  backoff: 0.2,
  connection: { application_name: "evidence-workbench" },
};

/** Connects, and brings the schema up to date. */
export function openDatabase({
  url,
  dataDir,
  onLost,
  migrate = true,
}: DatabaseLocation): Promise<OpenDatabase> {
  return url ? openServer(url, migrate) : openEmbedded(dataDir, migrate, onLost);
}

async function openEmbedded(
  dataDir: string,
  migrate: boolean,
  onLost: DatabaseLocation["onLost"],
): Promise<OpenDatabase> {
  const host = await startHost(dataDir, onLost);
  // Spelled out, so that no PG… variable meant for another database applies.
  const client = postgres({
    ...COMMON,
    path: host.socketPath,
    user: "postgres",
    database: "postgres",
    ssl: false,
    max: 1,
    max_lifetime: null,
    idle_timeout: 0,
  });
  const disconnect = (): Promise<void> => client.end(CLOSE).finally(host.stop);
  try {
    if (migrate) await applyMigrations(client);
    const upkeep = await startUpkeep(client);
    return { ...databaseOver(client, true), close: () => upkeep.stop().then(disconnect) };
  } catch (error) {
    await disconnect();
    throw error;
  }
}

async function openServer(url: string, migrate: boolean): Promise<OpenDatabase> {
  if (!/^postgres(ql)?:\/\//.test(url)) {
    throw new Problem(
      "invalid_input",
      "DATABASE_URL must look like postgres://USER:PASSWORD@HOST:5432/DATABASE. Unset it to use the embedded database.",
    );
  }
  let migrator: Sql | undefined;
  try {
    migrator = postgres(url, { ...COMMON, max: 1 });
    await refuseUnfitServer(migrator);
    if (migrate) await applyMigrations(migrator);
  } catch (error) {
    throw error instanceof Problem ? error : unusable(error as Error);
  } finally {
    await migrator?.end(CLOSE);
  }
  const client = postgres(url, COMMON);
  return { ...databaseOver(client, false), close: () => client.end(CLOSE) };
}

async function refuseUnfitServer(client: Sql): Promise<void> {
  const [server] = await client`
    select current_setting('server_version_num')::int / 10000 as version,
      current_setting('server_encoding') as encoding`;
  if (server?.version >= SERVER_VERSION_MIN && server?.encoding === "UTF8") return;
  throw new Problem(
    "database_unavailable",
    `DATABASE_URL names a ${server?.encoding} database on PostgreSQL ${server?.version}. The workbench needs a UTF8 one on ${SERVER_VERSION_MIN} or later.`,
  );
}

const ADVICE: Record<string, string> = {
  "0A000": "Install PostgreSQL's contrib package, which has pg_trgm.",
  "28000": "Check the user name.",
  "28P01": "Check the user name and the password.",
  "3D000": "Create the database first, with createdb.",
  "42501": "Make the user the owner of the database.",
  "42P07": "It holds another program's tables; use an empty database.",
};

/** Never repeats the URL, which may hold a password. */
function unusable(error: Error): Problem {
  const { message, code = "" } = (error.cause ?? error) as NodeJS.ErrnoException;
  const advice = ADVICE[code] ?? "Check the host and the port, and that PostgreSQL is running.";
  return new Problem(
    "database_unavailable",
    `The database that DATABASE_URL names cannot be used (${message || code}). ${advice}`,
  );
}
