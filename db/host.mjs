// The process that owns the embedded database. Plain JavaScript, so that a checkout and the
// installed package both fork it as it is.
import { existsSync, fsyncSync, openSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { PGlite } from "@electric-sql/pglite";
import { pg_trgm } from "@electric-sql/pglite/contrib/pg_trgm";
import { PGLiteSocketServer } from "@electric-sql/pglite-socket";
import { waitForLockSync } from "fs-native-extensions";

const [dataDir, socketPath] = process.argv.slice(2);

// Ctrl-C reaches the whole process group, and the parent still needs the database to finish its work.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => {});
const released = new Promise((resolve) =>
  process.connected ? process.on("disconnect", resolve) : resolve(),
);

try {
  // The host of a server that was killed may still be closing.
  waitForLockSync(openSync(join(dataDir, "database.lock"), "a"));
  const pglite = await openFolder(join(dataDir, "database"));
  makeFsyncReal(pglite.Module.FS);
  // A second connection would interleave its messages with the first one's, and get wrong results.
  const server = new PGLiteSocketServer({ db: pglite, path: socketPath, maxConnections: 1 });
  await server.start();
  await tellParent({ ready: true });
  await released;
  await server.stop();
  await pglite.close();
} catch (error) {
  await tellParent({ failure: error?.message ?? String(error) });
  process.exitCode = 1;
}
rmSync(dirname(socketPath), { recursive: true, force: true });
process.exit();

async function openFolder(folder) {
  const unfinished = `${folder}.unfinished`;
  if (existsSync(unfinished)) rmSync(folder, { recursive: true, force: true });
  if (!existsSync(folder)) writeFileSync(unfinished, "");
  const pglite = await PGlite.create({
    dataDir: folder,
    extensions: { pg_trgm },
    startParams: [
      ...PGlite.defaultStartParams.filter((param) => param !== "-F"),
      ...["fsync=on", "wal_sync_method=fsync", "timezone=UTC"].flatMap((setting) => ["-c", setting]),
    ],
  });
  rmSync(unfinished, { force: true });
  return pglite;
}

/** PGlite's file system ignores fsync. All data files share one table of operations, so one patch covers them. */
function makeFsyncReal(files) {
  const stream = files.open("/pglite/data/PG_VERSION", "r");
  stream.stream_ops.fsync = ({ nfd }) => {
    // A directory has no descriptor here.
    if (nfd !== undefined) fsyncSync(nfd);
    return 0;
  };
  files.close(stream);
}

function tellParent(message) {
  return new Promise((resolve) => process.send(message, resolve));
}
