import { findPostgres, startCluster } from "@/test/postgres";
import { copyTemplate, embeddedTemplate, type Store, serverTemplate } from "@/test/templates";

export type Kind = { name: "PostgreSQL" | "Embedded"; create(): Promise<Store> };

/** Both databases, one after the other. The server has its default settings, and flushes each commit to disk. */
export async function* databases(): AsyncGenerator<Kind> {
  const programs = findPostgres();
  if (!programs)
    throw new Error("The benchmark starts a PostgreSQL server. Install one, version 15 or later.");
  const cluster = await startCluster(programs, { durable: true });
  try {
    const { template } = await serverTemplate(cluster.url);
    yield { name: "PostgreSQL", create: () => copyTemplate(template) };
  } finally {
    await cluster.stop();
  }
  const template = await embeddedTemplate();
  yield { name: "Embedded", create: () => copyTemplate(template) };
}
