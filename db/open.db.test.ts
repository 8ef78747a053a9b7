import { sql } from "drizzle-orm";
import { expect, test } from "vitest";
import { useDatabase } from "@/test/database";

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
