import { type SQL, sql } from "drizzle-orm";
import { beforeEach, expect, test } from "vitest";
import { rootMessage } from "@/db/database";
import { useDatabase } from "@/test/database";
import { runAll, Writes } from "./writes";

const database = useDatabase();
const insert = (number: number) => sql`insert into written (number) values (${number})`;
const write = (statements: Iterable<SQL>) => database().queries.transaction((tx) => runAll(tx, statements));
const written = async () =>
  (await database().queries.execute(sql`select number from written order by place`)).map((row) => row.number);

beforeEach(async () => {
  await database().queries.execute(sql`create table written (place serial, number int unique)`);
  return () => database().queries.execute(sql`drop table written`);
});

test("statements are written in the order given", async () => {
  const numbers = Array.from({ length: 30 }, (_, index) => (index * 7) % 30);
  await write(numbers.map(insert));
  expect(await written()).toEqual(numbers);
});

test("the first failure is the one told, and nothing is written after the transaction has ended", async () => {
  function* cutOff() {
    yield* [1, 2, 3, 4, 5].map(insert);
    throw new Error("No more rows.");
  }
  expect(await write([1, 1, 2, 3, 4, 5].map(insert)).catch(rootMessage)).toContain("duplicate key");
  await expect(write(cutOff())).rejects.toThrow("No more rows.");
  await write([insert(6)]);
  expect(await written()).toEqual([6]);
});

test("a read that fails among the writes is the failure that is told", async () => {
  const failing = database().queries.transaction(async (tx) => {
    const writes = new Writes(tx);
    const reading = tx.execute(sql`select pg_sleep(0.05), 1 / (select count(*) from written)`).then();
    await writes.finish(Promise.all([reading, writes.add([1, 2, 3, 4].map(insert))]));
  });
  expect(await failing.catch(rootMessage)).toBe("division by zero");
});
