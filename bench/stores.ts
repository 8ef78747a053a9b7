import { findPostgres, startCluster } from "@/test/postgres";
import { copyTemplate, embeddedTemplate, type Store, serverTemplate } from "@/test/templates";

export type Kind = {
  name: "PostgreSQL" | "Embedded";
  create(options?: { migrated?: boolean }): Promise<Store>;
};

/** Both databases, one after the other. The server has its default settings, and flushes each commit to disk. */
export async function* databases(only = process.env.BENCH_DATABASE): AsyncGenerator<Kind> {
  const programs = findPostgres();
  if (!programs)
    throw new Error("The benchmark starts a PostgreSQL server. Install one, version 15 or later.");
  if (only !== "embedded") yield* onServer(programs);
  if (only === "postgresql") return;
  const template = await embeddedTemplate();
  yield { name: "Embedded", create: (options) => copyTemplate(template, options) };
}

async function* onServer(programs: NonNullable<ReturnType<typeof findPostgres>>): AsyncGenerator<Kind> {
  const cluster = await startCluster(programs, { durable: true });
  try {
    const { template } = await serverTemplate(cluster.url);
    yield { name: "PostgreSQL", create: (options) => copyTemplate(template, options) };
  } finally {
    await cluster.stop();
  }
}
