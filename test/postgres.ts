import { execFileSync, type SpawnOptions, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, rmSync } from "node:fs";
import { delimiter, join } from "node:path";
import postgres from "postgres";

/** The folder of PostgreSQL's server programs. Debian keeps them off PATH, where pg_config finds them. */
export function findPostgres(): string | undefined {
  const configured = spawnSync("pg_config", ["--bindir"], { encoding: "utf8" }).stdout?.trim();
  const folders = [configured, ...(process.env.PATH ?? "").split(delimiter)];
  return folders.find(
    (folder) => folder && ["initdb", "postgres"].every((name) => existsSync(join(folder, name))),
  );
}

/** A throwaway server that listens only on a socket in a private folder. */
export async function startCluster(programs: string, { durable = false } = {}) {
  const folder = mkdtempSync("/tmp/ewb-cluster-");
  const data = join(folder, "data");
  const owner = process.getuid?.() === 0 ? nobody() : undefined;
  if (owner) chownSync(folder, owner.uid, owner.gid);
  const options = { ...owner, cwd: folder, env: { ...process.env, LC_ALL: "C" } };

  // A language's collation, as most servers have, so that SQL which relies on the embedded one's C fails here.
  const locale = ["--encoding=UTF8", "--locale=C", "--locale-provider=icu", "--icu-locale=en-US"];
  execFileSync(
    join(programs, "initdb"),
    [data, "-U", "postgres", "-A", "trust", "--no-sync", ...locale],
    options,
  );
  const flags = ["-D", data, "-k", folder, "-p", "5432", "-h", "", ...(durable ? [] : ["-F"])];
  let server = await startServer(join(programs, "postgres"), flags, options);

  return {
    url: `postgres://postgres@localhost:5432/postgres?host=${folder}`,
    /** SIGINT is a clean shutdown. SIGQUIT is as a crash, and the next start must recover. */
    halt: (signal: "SIGINT" | "SIGQUIT") => server.halt(signal),
    resume: async () => {
      server = await startServer(join(programs, "postgres"), flags, options);
    },
    stop: async () => {
      await server.halt("SIGQUIT");
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

async function startServer(program: string, flags: string[], options: SpawnOptions) {
  const server = spawn(program, flags, { ...options, stdio: ["ignore", "ignore", "pipe"] });
  const exited = once(server, "exit");
  await new Promise<void>((resolve, reject) => {
    let log = "";
    server.stderr!.on("data", (chunk) => {
      if ((log + chunk).includes("ready to accept connections")) resolve();
      log = (log + chunk).slice(-2000);
    });
    void exited.then(() => reject(new Error(`PostgreSQL did not start:\n${log}`)));
  });
  return {
    halt: async (signal: NodeJS.Signals) => {
      server.kill(signal);
      await exited;
    },
  };
}

export async function runSql(url: string, statement: string) {
  const client = postgres(url, { max: 1, onnotice: () => {} });
  try {
    return await client.unsafe(statement);
  } finally {
    await client.end();
  }
}

export function withDatabaseName(url: string, name: string): string {
  return Object.assign(new URL(url), { pathname: `/${name}` }).href;
}

// PostgreSQL refuses to run as root.
function nobody() {
  const id = (flag: string) => Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" }));
  return { uid: id("-u"), gid: id("-g") };
}
