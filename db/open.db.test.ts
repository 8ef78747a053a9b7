import { sql } from "drizzle-orm";
import { expect, onTestFinished, test } from "vitest";
import { createStore, isEmbedded, useDatabase } from "@/test/database";
import { withDatabaseName } from "@/test/postgres";
import { openDatabase } from "./open";

const database = useDatabase();

test("concurrent callers each get their own answer, among errors and rollbacks", async () => {
  const { queries } = database();
  const answers = await Promise.all(
    Array.from({ length: 120 }, async (_, n) => {
      if (n % 3 === 0) await queries.execute(sql`select 1 / 0`).catch(() => {});
      if (n % 4 === 0) await queries.transaction(async (tx) => tx.rollback()).catch(() => {});
      const [row] = await queries.transaction((tx) => tx.execute(sql`select ${n}::int as n`));
      return row.n;
    }),
  );
  expect(answers).toEqual(Array.from({ length: 120 }, (_, n) => n));
});

test("the schema is in place", async () => {
  expect(await database().queries.execute(sql`select count(*)::int as n from entries`)).toEqual([{ n: 0 }]);
});

test("a database from a later version is refused", async () => {
  const store = await createStore();
  onTestFinished(store.remove);
  const later = await openDatabase(store);
  await later.queries.execute(
    sql`insert into drizzle.__drizzle_migrations (hash, created_at) values ('', 9e12)`,
  );
  await later.close();
  await expect(openDatabase(store)).rejects.toThrow("set up by a newer version");
});

if (!isEmbedded) {
  test("starts at the same moment migrate once between them", async () => {
    const store = await createStore({ migrated: false });
    onTestFinished(store.remove);
    const opened = await Promise.all(Array.from({ length: 6 }, () => openDatabase(store)));
    expect(await opened[0].queries.execute(sql`select count(*)::int as n from head`)).toEqual([{ n: 1 }]);
    await Promise.all(opened.map((each) => each.close()));
  });

  test("a wrong URL gets its fix, and its password is not repeated", async () => {
    const { url, dataDir, remove } = await createStore();
    onTestFinished(remove);
    const refusal = (wrong) => openDatabase({ url: wrong, dataDir }).catch((error) => error.message);
    expect(await refusal("mysql://me:hunter2@db/ewb")).toMatch(/^DATABASE_URL must look like postgres:/);
    expect(await refusal(withDatabaseName(url, "absent"))).toMatch(/"absent" does not exist.*createdb/);
    const down = await refusal(`postgres://me:hunter2@localhost/ewb?host=${dataDir}`);
    expect(down).toContain("that PostgreSQL is running");
    expect(down).not.toContain("hunter2");
  });
}
