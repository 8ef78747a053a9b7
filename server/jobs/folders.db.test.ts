import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { eq } from "drizzle-orm";
import { expect, test } from "vitest";
import { folders } from "@/db/schema/jobs";
import { sources } from "@/db/schema/ledger";
import { missions } from "@/db/schema/missions";
import { NewFolder } from "@/server/contract/records/mission/folder";
import { receive } from "@/server/intake/evidence/receive";
import { readMissionFolder } from "@/server/integrations/formats/missions";
import { formatTime, HOUR } from "@/server/lib/time";
import { call } from "@/test/api";
import { folderOf, readingOf } from "@/test/missions";
import { type TestProject, useProjects } from "@/test/project";
import { readDueFolders, registerFolder, removeFolder } from "./folders";

const newProject = useProjects();
const read = async (...given) => readMissionFolder(...given);
const RUN = ".guild/runs/run-20260101-090000/run.yaml";

async function watched() {
  const shop = await newProject();
  const path = folderOf({ [RUN]: "status: open" });
  const input = NewFolder.parse({ project: shop.key, path, cadence: "0 * * * *" });
  const { id } = await registerFolder(shop.db, shop.callers.admin, input);
  const after = async (span: number) => {
    shop.pass(span);
    await Promise.all([readDueFolders(shop.db, read), readDueFolders(shop.db, read)]);
    return [(await shop.rows(missions))[0]?.status, (await shop.rows(sources))[0]?.state];
  };
  return { shop, path, id, input, after };
}

test("a folder is read at once and then on its schedule, and an idle one adds nothing", async () => {
  const { shop, path, after } = await watched();
  expect(await after(0)).toEqual(["active", "current"]);
  writeFileSync(join(path, RUN), "status: closed");
  expect(await after(HOUR / 2)).toEqual(["active", "current"]);
  expect(await after(HOUR)).toEqual(["complete", "current"]);
  const { length } = await shop.entries();
  await after(HOUR);
  expect(await shop.entries()).toHaveLength(length);
  writeFileSync(join(path, RUN), "status: [");
  expect((await after(HOUR))[1]).toBe("partial");
});

test("when it cannot be read its last state stays, marked as unavailable, until it is back or removed", async () => {
  const { shop, path, id, after } = await watched();
  await after(0);
  renameSync(path, `${path}-away`);
  expect([await after(HOUR), await shop.openFindings()]).toEqual([
    ["active", "unavailable"],
    ["source_unavailable"],
  ]);
  expect(JSON.stringify(await shop.entries())).not.toContain(path);
  renameSync(`${path}-away`, path);
  expect([await after(HOUR), await shop.openFindings()]).toEqual([["active", "current"], []]);
  renameSync(path, `${path}-away`);
  await after(HOUR);
  await removeFolder(shop.db, shop.callers.admin, id);
  expect(await shop.openFindings()).toEqual([]);
});

test("only an admin may have the server read a path", async () => {
  const { shop, input } = await watched();
  await expect(registerFolder(shop.db, shop.callers.operator, input)).rejects.toMatchObject({
    code: "forbidden",
  });
});

const handoff = (task: string) => ({
  [`.guild/runs/run-1/handoffs/qa-${task}.md`]: `- task-id: ${task}\n- owner: qa\n- status: done\n`,
});

/** A folder of this name, somewhere else each time. */
function named(name: string, files: Record<string, string>) {
  const within = Object.entries(files).map(([path, text]) => [`${name}/${path}`, text]);
  return join(folderOf(Object.fromEntries(within)), name);
}

function driving(shop: TestProject) {
  const get = async (path: string) => (await call(shop.db, shop.tokens.viewer, path)).body;
  return {
    register: async (path: string) =>
      (await registerFolder(shop.db, shop.callers.admin, NewFolder.parse({ project: shop.key, path }))).id,
    remove(id: string) {
      shop.pass(HOUR);
      return removeFolder(shop.db, shop.callers.admin, id);
    },
    async readAll() {
      shop.pass(HOUR);
      await Promise.all([readDueFolders(shop.db, read), readDueFolders(shop.db, read)]);
    },
    /** As a viewer sees them. */
    shown: async (query = "") =>
      (await get(`/missions${query}`)).snapshot.sources.filter(({ project }) => project),
    tasks: async () => (await get("/missions/run-1")).item.taskList.map(({ key }) => key),
  };
}

test("two folders of one name are two sources, and neither shows its path", async () => {
  const shop = await newProject();
  const { register, readAll, shown } = driving(shop);
  await register(join(folderOf({}), "gone/app"));
  await register(named("app", handoff("T1")));
  await readAll();
  expect(await shown()).toMatchObject([
    { name: "folder:app", state: "unavailable" },
    { name: "folder:app (2)", state: "current" },
  ]);
  expect(JSON.stringify(await shop.entries())).not.toContain("gone");
});

test("a folder that release 0.1.0 registered keeps its source, also from a newer one of its name", async () => {
  const shop = await newProject();
  const { register, readAll, shown } = driving(shop);
  const id = await register(join(folderOf({}), "app"));
  await readAll();
  await shop.db.queries.update(folders).set({ source: null }).where(eq(folders.id, id));
  await register(named("app", handoff("T1")));
  await readAll();
  expect((await shown()).map(({ name, state }) => `${name} ${state}`)).toEqual([
    "folder:app unavailable",
    "folder:app (2) current",
  ]);
});

test.each(["app", "other"])(
  "a run of one name in app and in %s stays with one folder, and the other says why",
  async (name) => {
    const shop = await newProject();
    const { register, readAll, shown, tasks } = driving(shop);
    await register(named("app", handoff("T1")));
    await register(named(name, { ...handoff("T2"), [RUN]: "status: open" }));
    await readAll();
    const [kept, { length }] = [await tasks(), await shop.entries()];
    await readAll();
    expect([await tasks(), (await shop.entries()).length]).toEqual([kept, length]);
    expect(await shop.rows(missions)).toHaveLength(2);
    expect((await shown()).flatMap(({ notes }) => notes)).toEqual([
      expect.stringContaining("run-1 was left out: the project has a mission of that name from folder:"),
    ]);
  },
);

test("a folder takes a run over once the folder that held it is removed", async () => {
  const shop = await newProject();
  const { register, remove, readAll, shown, tasks } = driving(shop);
  const first = await register(named("app", handoff("T1")));
  await readAll();
  await register(named("app", handoff("T2")));
  await readAll();
  expect(await tasks()).toEqual(["T1"]);
  await remove(first);
  await readAll();
  expect([await tasks(), await shown()]).toMatchObject([["T2"], [{ state: "current" }]]);
});

test("a folder does not replace an imported run of another, and goes on with its own under a new name", async () => {
  const shop = await newProject();
  const { register, remove, readAll, shown, tasks } = driving(shop);
  const path = named("app", {
    ".guild/runs/run-1/run.yaml": "started_at: 2026-01-01T09:00:00Z",
    ...handoff("T1"),
  });
  const { records } = readingOf("guild", path, { project: shop.key, now: shop.now() });
  await receive(shop.db, shop.callers.verifier, records);
  const other = await register(named("other", handoff("T2")));
  await readAll();
  expect([await tasks(), await shown()]).toMatchObject([["T1"], [{ state: "partial" }]]);
  await remove(other);
  renameSync(path, `${path}-2`);
  await register(`${path}-2`);
  await readAll();
  expect(await shown()).toMatchObject([{ name: "folder:app-2", state: "current" }]);
});

test("a removed folder is no source any more, whether it was read or not, and the past still has it", async () => {
  const shop = await newProject();
  const { register, remove, readAll, shown } = driving(shop);
  await remove(await register(named("unread", handoff("T1"))));
  expect(await shown()).toEqual([]);

  const path = named("app", handoff("T1"));
  const id = await register(path);
  await readAll();
  renameSync(path, `${path}-away`);
  await readAll();
  const before = `?at=${formatTime(shop.pass(HOUR))}`;
  await remove(id);
  expect([await shown(), await shop.openFindings()]).toEqual([[], []]);
  expect(await shown(before)).toMatchObject([{ name: "folder:app", state: "unavailable" }]);

  await register(path);
  await readAll();
  expect(await shown()).toMatchObject([{ name: "folder:app", state: "unavailable", watermark: null }]);
});
