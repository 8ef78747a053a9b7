import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sources } from "@/db/schema/ledger";
import { missions } from "@/db/schema/missions";
import { NewFolder } from "@/server/contract/records/mission/folder";
import { readMissionFolder } from "@/server/integrations/formats/missions";
import { HOUR } from "@/server/lib/time";
import { folderOf } from "@/test/missions";
import { useProjects } from "@/test/project";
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
