import { Readable } from "node:stream";
import { gunzipSync } from "node:zlib";
import { sql } from "drizzle-orm";
import { readMigrationFiles } from "drizzle-orm/migrator";
import { beforeAll, expect, test } from "vitest";
import { listTables } from "@/db/catalog";
import type { Database } from "@/db/database";
import { MIGRATIONS, migrateTo } from "@/db/migrate";
import { systemCaller } from "@/server/access/caller";
import { useDatabase } from "@/test/database";
import { useProjects } from "@/test/project";
import { attempt, unverified, verified } from "@/test/records";
import { furnish } from "@/test/tour";
import { backUp } from "./backup";
import { examine } from "./doctor";
import { NotEmpty, restore } from "./restore";

const ADMIN = systemCaller("Test");
const newProject = useProjects();
const target = useDatabase();
const laterTarget = useDatabase();

let lines: string[];
let original: Awaited<ReturnType<typeof contentOf>>;

async function contentOf({ queries }: Database) {
  const content: Record<string, unknown[]> = {};
  for (const { name } of await listTables(queries))
    content[name] = [
      ...(await queries.execute(
        sql`select * from ${sql.identifier(name)} own order by own::text collate "C"`,
      )),
    ];
  return content;
}

beforeAll(async () => {
  const shop = await newProject();
  await furnish(shop);
  await shop.send(unverified(600), attempt("odd", { title: 'é\u2028\r\n"\\ 😀', costUsd: 0.1 + 0.2 }));
  const backup = await backUp(shop.db, ADMIN);
  original = await contentOf(shop.db);
  // The large tables have not been read to their ends yet.
  await shop.send(verified(3, "failed"), attempt("later", { critical: true }));
  lines = gunzipSync(await backup.arrayBuffer())
    .toString()
    .trimEnd()
    .split("\n");
});

test.each<[string, () => string[], RegExp]>([
  ["is cut off", () => lines.slice(0, -1), /cut off/],
  ["lacks a line", () => lines.toSpliced(-2, 1), /does not match its digest/],
  ["goes on", () => [...lines, lines[1]!], /after its end/],
  ["has a row twice", () => lines.toSpliced(1, 0, lines[1]!), /refused the backup's/],
  ["is something else", () => ['{"type":"attempt"}'], /not a backup/],
  [
    "has other tables",
    () => lines.with(0, lines[0]!.replace('"swept_at"', '"other"')),
    /table projects is not as the migrations/,
  ],
  [
    "is from a newer release",
    () => lines.with(0, lines[0]!.replace(/"migrations":\d+/, '"migrations":999')),
    /newer release.*Upgrade the workbench/,
  ],
])("a backup that %s is refused, and nothing is written", async (_, damaged, named) => {
  const empty = await contentOf(target());
  await expect(restore(target(), Readable.from(damaged()))).rejects.toThrow(named);
  expect(await contentOf(target())).toEqual(empty);
});

test("a backup taken while others write restores every table as it stood at its start, and only once", async () => {
  await restore(target(), Readable.from(lines));
  expect(await contentOf(target())).toEqual(original);
  expect((await examine(target(), ADMIN)).filter(({ state }) => state === "failed")).toEqual([]);
  await expect(restore(target(), Readable.from(lines))).rejects.toBeInstanceOf(NotEmpty);
});

test("a later release restores it into the tables that it had, and then migrates the rows", async () => {
  const { queries } = laterTarget();
  const known = readMigrationFiles(MIGRATIONS);
  const statements = [
    "alter table users rename column login to name",
    "update projects set payload_days = 7",
  ];
  const later = [
    ...known,
    { sql: statements, folderMillis: known.at(-1)!.folderMillis + 1, hash: "later", bps: true },
  ];
  const restoreLater = () => restore(laterTarget(), Readable.from(lines), later);

  await migrateTo(queries, later);
  await expect(restoreLater()).rejects.toThrow(/newer tables than the backup/);

  await queries.execute(sql`drop schema public, drizzle cascade`);
  await queries.execute(sql`create schema public`);
  await restoreLater();
  const { projects, entries } = await contentOf(laterTarget());
  expect(projects).toEqual(original.projects!.map((row) => ({ ...row!, payload_days: 7 })));
  expect(entries).toEqual(original.entries);
});
