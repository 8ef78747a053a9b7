import { randomBytes } from "node:crypto";
import { eq } from "drizzle-orm";
import type { Database, Queries } from "@/db/database";
import { secrets } from "@/db/schema/access";

const known = new WeakMap<Queries, Map<string, string>>();

/** A secret that every process on this database shares. Call it outside a transaction. */
export async function loadSecret(
  db: Database,
  name: string,
  make: () => string = randomSecret,
): Promise<string> {
  const cache = known.get(db.queries) ?? new Map<string, string>();
  known.set(db.queries, cache);
  const cached = cache.get(name);
  if (cached) return cached;
  await db.queries.insert(secrets).values({ name, value: make() }).onConflictDoNothing();
  const [stored] = await db.queries.select().from(secrets).where(eq(secrets.name, name));
  if (!stored) throw new Error(`The secret ${name} was not stored.`);
  cache.set(name, stored.value);
  return stored.value;
}

export function randomSecret(): string {
  return randomBytes(32).toString("base64url");
}
