import { cpSync } from "node:fs";
import { expect, test } from "vitest";
import { folderWith } from "@/test/command";
import { useWorkbench } from "@/test/database";

const workbench = useWorkbench();
const RUN = "run-20260101-090000";

const runWith = (task: string) =>
  folderWith({
    [`.guild/runs/${RUN}/handoffs/qa-${task}.md`]: `- task-id: ${task}\n- owner: qa\n- status: done\n`,
  });

test("another folder's run of the same name is refused until it may replace, and a copy is the same run", async () => {
  const bring = (...args: string[]) => workbench().ewb(["import", ...args, "--project", "shop"]);
  const tasks = async () =>
    (await workbench().client.get("missions", RUN, { project: "shop" })).item.taskList.map(({ key }) => key);
  const [first, second, copy] = [runWith("T1"), runWith("T2"), folderWith()];
  cpSync(first, copy, { recursive: true });

  expect(await bring(first, second)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(`each hold a mission named ${RUN}`),
  });
  expect([(await bring(first)).status, (await bring(copy)).status]).toEqual([0, 0]);
  expect(await bring(second)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(`shop has a mission named ${RUN} from`),
  });
  expect(await tasks()).toEqual(["T1"]);
  expect([(await bring(second, "--replace")).status, await tasks()]).toEqual([0, ["T2"]]);
});
