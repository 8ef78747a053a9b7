import { type ChildProcess, fork } from "node:child_process";
import { closeSync, mkdirSync, mkdtempSync, openSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { tryLock } from "fs-native-extensions";
import { Problem } from "@/server/evidence/problem";
import { packagePath } from "./package";

// A longer socket path is cut off without a word, and the socket lands in another folder.
const SOCKET_PARENT_BYTES_MAX = 70;

export type Host = { socketPath: string; stop(): Promise<void> };

export class DataFolderInUse extends Problem {
  constructor(dataDir: string) {
    super(
      "database_unavailable",
      `Another workbench is using the data folder ${dataDir}. Stop it first, or set EWB_DATA_DIR to another folder.`,
    );
  }
}

/** Locks the data folder and starts the process that owns PGlite. */
export async function startHost(dataDir: string, onLost?: () => void): Promise<Host> {
  const lock = lockFolder(dataDir);
  const parent = Buffer.byteLength(tmpdir()) <= SOCKET_PARENT_BYTES_MAX ? tmpdir() : "/tmp";
  // The socket asks for no password; mkdtemp makes a folder that only this user can enter.
  const socketPath = join(mkdtempSync(join(parent, "ewb-")), "socket");
  const child = fork(packagePath("db", "host.mjs"), [dataDir, socketPath], {
    execArgv: [],
    stdio: ["ignore", "ignore", "inherit", "ipc"],
  });
  const exited = new Promise<void>((resolve) => child.once("exit", () => resolve(closeSync(lock))));

  const failure = await startFailure(child);
  if (failure) {
    await exited;
    throw new Problem("database_unavailable", `The database in ${dataDir} did not open: ${failure}`);
  }

  let stopping = false;
  void exited.then(() => stopping || onLost?.());
  return {
    socketPath,
    stop: () => {
      stopping = true;
      if (child.connected) child.disconnect();
      return exited;
    },
  };
}

/** The system drops this lock when the process ends, however it ends, so none is ever stale. */
function lockFolder(dataDir: string): number {
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  const lock = openSync(join(dataDir, "server.lock"), "a");
  if (tryLock(lock)) return lock;
  closeSync(lock);
  throw new DataFolderInUse(dataDir);
}

function startFailure(child: ChildProcess): Promise<string | undefined> {
  return new Promise((resolve) => {
    child.once("message", (message: { failure?: string }) => resolve(message.failure));
    child.once("exit", (code, signal) => resolve(`its process ended with ${signal ?? `status ${code}`}.`));
  });
}
