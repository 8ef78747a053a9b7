import { once } from "node:events";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import postgres from "postgres";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { copyTemplate, embeddedTemplate, type Store } from "@/test/templates";
import { DataFolderInUse, type Host, startHost } from "./embedded";
import { runUpkeep } from "./upkeep";

const createStore = async (options?) => copyTemplate(await embeddedTemplate(), options);

describe("a running host", () => {
  let store: Store;
  let host: Host;
  let client: postgres.Sql;

  beforeAll(async () => {
    store = await createStore();
    host = await startHost(store.dataDir);
    client = postgres({ path: host.socketPath, user: "postgres", max: 1, prepare: false });
    await client`select 1`;
  });
  afterAll(async () => {
    await client.end();
    await host.stop();
    await store.remove();
  });

  test("refuses a second connection, and keeps serving the first", async () => {
    const second = connect(host.socketPath).resume();
    await once(second, "close");
    expect(second.bytesRead).toBe(0);
    expect(await client`select current_setting('fsync') as fsync`).toEqual([{ fsync: "on" }]);
  });

  test("keeps a second host out of its folder", async () => {
    await expect(startHost(store.dataDir)).rejects.toThrow(DataFolderInUse);
  });

  test("upkeep gives the planner the size of a table", async () => {
    await client`create table numbers as select generate_series(1, 500)`;
    await runUpkeep(client);
    expect(await client`select reltuples from pg_class where relname = 'numbers'`).toEqual([
      { reltuples: 500 },
    ]);
  });

  test("upkeep leaves a large table alone until it has grown by a tenth, or all are due", async () => {
    await client`create table wide (text text)`;
    const known = async (added: number, options = {}) => {
      await client`insert into wide select repeat('x', 1900) from generate_series(1, ${added}::int)`;
      await runUpkeep(client, options);
      return (await client`select reltuples from pg_class where relname = 'wide'`)[0]!.reltuples;
    };
    expect([
      await known(5000),
      await known(100),
      await known(500),
      await known(100, { thorough: true }),
    ]).toEqual([5000, 5000, 5600, 5700]);
  });
});

describe("a folder that is not whole", () => {
  test("is made anew when its first start was cut short", async () => {
    const { dataDir } = await createStore({ migrated: false });
    mkdirSync(join(dataDir, "database"));
    writeFileSync(join(dataDir, "database", "PG_VERSION"), "");
    writeFileSync(join(dataDir, "database.unfinished"), "");
    await (await startHost(dataDir)).stop();
    expect(existsSync(join(dataDir, "database", "global"))).toBe(true);
    expect(existsSync(join(dataDir, "database.unfinished"))).toBe(false);
  });

  test("is otherwise refused, and left as it is", async () => {
    const { dataDir } = await createStore();
    writeFileSync(join(dataDir, "database", "PG_VERSION"), "9\n");
    await expect(startHost(dataDir)).rejects.toThrow(`The database in ${dataDir} did not open`);
    expect(existsSync(join(dataDir, "database", "global"))).toBe(true);
  });
});
