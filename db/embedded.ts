import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { closeSync, mkdirSync, mkdtempSync, openSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { tryLock } from "fs-native-extensions";
import { Problem } from "@/server/contract/problem";
import { packagePath } from "./package";

// A longer socket path is cut off without a word, and the socket lands in another folder.
const SOCKET_PARENT_BYTES_MAX = 70;
// One before each try. A start that succeeds begins the count anew.
const RESTART_PAUSES_MS = [0, 500, 2_000];
const ADVICE =
  "Check that its disk has room and can be written to. If its files are damaged, restore a backup.";

export type Host = { socketPath: string; stop(): Promise<void> };

/** `ended` gives the cause. */
type Launched = { child: ChildProcess; ready: Promise<boolean>; ended: Promise<string> };

export class DataFolderInUse extends Problem {
  constructor(dataDir: string) {
    super(
      "database_unavailable",
      `Another workbench is using the data folder ${dataDir}. Stop it first, or set EWB_DATA_DIR to another folder.`,
    );
  }
}

/** Locks the data folder, and keeps a process that owns PGlite running. `onLost` is told why it cannot. */
export async function startHost(dataDir: string, onLost?: (message: string) => void): Promise<Host> {
  const lock = lockFolder(dataDir);
  const parent = Buffer.byteLength(tmpdir()) <= SOCKET_PARENT_BYTES_MAX ? tmpdir() : "/tmp";
  // The socket asks for no password; mkdtemp makes a folder that only this user can enter.
  const socketPath = join(mkdtempSync(join(parent, "ewb-")), "socket");
  const stopping = new AbortController();
  let current = launch(dataDir, socketPath);

  function release(): void {
    rmSync(dirname(socketPath), { recursive: true, force: true });
    closeSync(lock);
  }

  async function keepRunning({ signal }: AbortController): Promise<void> {
    for (let failedStarts = 0; ; failedStarts = (await current.ready) ? 0 : failedStarts + 1) {
      const why = await current.ended;
      if (signal.aborted) return;
      const pauseMs = RESTART_PAUSES_MS[failedStarts];
      if (pauseMs === undefined)
        return onLost?.(`The database in ${dataDir} stopped, and did not open again (${why}). ${ADVICE}`);
      console.error(`The embedded database stopped (${why}), and is being started again.`);
      await setTimeout(pauseMs, undefined, { signal }).catch(() => undefined);
      if (signal.aborted) return;
      current = launch(dataDir, socketPath);
    }
  }

  if (!(await current.ready)) {
    const why = await current.ended.finally(release);
    throw new Problem("database_unavailable", `The database in ${dataDir} did not open (${why}). ${ADVICE}`);
  }
  const kept = keepRunning(stopping).finally(release);
  return {
    socketPath,
    stop: () => {
      stopping.abort();
      if (current.child.connected) current.child.disconnect();
      return kept;
    },
  };
}

function launch(dataDir: string, socketPath: string): Launched {
  const child = fork(packagePath("db", "host.mjs"), [dataDir, socketPath], {
    execArgv: [],
    stdio: ["ignore", "pipe", "inherit", "ipc"],
  });
  const lastWords = child.stdout ? text(child.stdout) : "";
  const ended = once(child, "exit").then(
    async ([code, signal]) =>
      (await lastWords).trim() || `its process ended with ${signal ?? `status ${code}`}`,
    (error: Error) => error.message,
  );
  const ready = new Promise<boolean>((resolve) => {
    child.once("message", () => resolve(true));
    void ended.then(() => resolve(false));
  });
  return { child, ready, ended };
}

/** The system drops this lock when the process ends, however it ends, so none is ever stale. */
function lockFolder(dataDir: string): number {
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  const lock = openSync(join(dataDir, "server.lock"), "a");
  if (tryLock(lock)) return lock;
  closeSync(lock);
  throw new DataFolderInUse(dataDir);
}
