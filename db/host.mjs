// The process that owns the embedded database. Plain JavaScript, so that a checkout and the
// installed package both fork it as it is.
import { existsSync, fsyncSync, openSync, rmSync, writeFileSync, writeSync } from "node:fs";
import { dirname, join } from "node:path";
import { PGlite } from "@electric-sql/pglite";
import { pg_trgm } from "@electric-sql/pglite/contrib/pg_trgm";
import { PGLiteSocketServer } from "@electric-sql/pglite-socket";
import { waitForLockSync } from "fs-native-extensions";

const SETTINGS = [
  "fsync=on",
  "wal_sync_method=fsync",
  "timezone=UTC",
  "log_min_messages=fatal",
  // Every request waits while a table is sampled, and a tenth of the usual sample plans these queries as well.
  "default_statistics_target=10",
  // Everyone shares one session, so one caller's temporary tables must not hide the real ones.
  "search_path=public,pg_temp",
];
// How PGlite leaves its main loop after an ordinary SQL error.
const SQL_ERROR_STATUS = 100;

const [dataDir, socketPath] = process.argv.slice(2);
let fatalMessage;

// Ctrl-C reaches the whole process group, and the parent still needs the database to finish its work.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => {});
const released = new Promise((resolve) =>
  process.connected ? process.on("disconnect", resolve) : resolve(),
);

try {
  // The host of a server that was killed may still be closing.
  waitForLockSync(openSync(join(dataDir, "database.lock"), "a"));
  const pglite = await openFolder(join(dataDir, "database"));
  dieWithPostgres(pglite.Module);
  // A host that was killed has left its socket behind.
  rmSync(socketPath, { force: true });
  // A second connection would interleave its messages with the first one's, and get wrong results.
  const server = new PGLiteSocketServer({ db: pglite, path: socketPath, maxConnections: 1 });
  await server.start();
  await new Promise((resolve) => process.send("ready", resolve));
  await released;
  await server.stop();
  await pglite.close();
} catch (error) {
  die(error);
}
// The parent cannot, if it was killed.
rmSync(dirname(socketPath), { recursive: true, force: true });
process.exit();

async function openFolder(folder) {
  const unfinished = `${folder}.unfinished`;
  if (existsSync(unfinished)) rmSync(folder, { recursive: true, force: true });
  if (!existsSync(folder)) writeFileSync(unfinished, "");
  const pglite = await PGlite.create({
    dataDir: folder,
    extensions: { pg_trgm, fsync: { name: "fsync", setup: withRealFsync } },
    startParams: [
      ...PGlite.defaultStartParams.filter((param) => param !== "-F"),
      ...SETTINGS.flatMap((setting) => ["-c", setting]),
    ],
    onStderr: (line) => {
      fatalMessage ??= /(?:FATAL|PANIC): +(.+)/.exec(line)?.[1];
    },
  });
  rmSync(unfinished, { force: true });
  return pglite;
}

/** PGlite's file system ignores fsync. This runs before PostgreSQL does, so it also covers recovery from a crash. */
function withRealFsync(_, options) {
  const patch = ({ NODEFS }) => {
    NODEFS.stream_ops.fsync = ({ nfd }) => {
      // A directory has no descriptor here.
      if (nfd !== undefined) fsyncSync(nfd);
      return 0;
    };
  };
  return { emscriptenOpts: { ...options, preRun: [...options.preRun, patch] } };
}

/** When PostgreSQL gives up, as when it cannot write its log, PGlite would call it again and again, for ever. */
function dieWithPostgres(postgres) {
  postgres.onAbort = die;
  const step = postgres._PostgresMainLoopOnce;
  postgres._PostgresMainLoopOnce = () => {
    try {
      step();
    } catch (error) {
      if (error?.status !== SQL_ERROR_STATUS) die(error);
      throw error;
    }
  };
}

/** Nothing is closed: the next start recovers from the log. The parent reads the cause from standard output. */
function die(error) {
  try {
    writeSync(1, fatalMessage ?? error?.message ?? String(error));
  } finally {
    process.exit(1);
  }
}
