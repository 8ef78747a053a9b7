import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { COMMENTED, createChecked, FLOORED } from "@/test/check";
import { folderWith } from "@/test/command";
import { useWorkbench } from "@/test/database";
import { jobVariables } from "@/test/github/actions";

const workbench = useWorkbench();
const TRAILER = "\n\nCo-Authored-By: Claude Opus 4.5 <noreply@anthropic.com>";

async function createProposed(project: string, message = `Change${TRAILER}`) {
  await workbench().client.createProject({ key: project });
  const shop = createChecked();
  shop.git("switch", "-qc", "change");
  const file = join(folderWith(), "check.json");
  const propose = async (files) => {
    const head = shop.commit(message, files);
    const { stdout } = await shop.run(["--json", "--head", "HEAD"]);
    writeFileSync(file, stdout);
    return { head, json: stdout };
  };
  const send = (args = [], env = {}) =>
    workbench().ewb(["import", file, "--project", project, ...args], { cwd: shop.path, env });
  const list = async (name) => (await workbench().client.list(name, { project })).items;
  return { ...shop, file, propose, send, list };
}

test("a check's JSON is known by its content, is recorded once, and a mended push is a second try", async () => {
  const { file, propose, send, list } = await createProposed("pushed");
  const { head, json } = await propose(FLOORED);
  expect(await send()).toMatchObject({ status: 0, stdout: expect.stringContaining("Recorded: ") });
  writeFileSync(file, `\ufeff${json.replaceAll("\n", "\r\n")}\r\n`);
  expect(await send()).toMatchObject({ status: 0 });
  expect(await list("verifications")).toMatchObject([
    { commit: head, gate: "failed", try: 1, check: { summary: expect.stringContaining("own workflow") } },
  ]);

  await propose(COMMENTED);
  await send();
  expect(await list("verifications")).toMatchObject([{ gate: "passed", try: 2 }, { try: 1 }]);
  expect(await list("cohorts")).toMatchObject([
    { cohort: { agent: "claude-code" }, allTime: { included: 1, passed: 0 } },
  ]);
});

test("a person's change is not recorded, unless an agent is named", async () => {
  const { propose, send, list } = await createProposed("personal", "Change");
  await propose(COMMENTED);
  expect(await send()).toMatchObject({ status: 0, stdout: expect.stringContaining("is not recorded") });
  expect(await list("verifications")).toEqual([]);
  await send(["--agent", "aider"]);
  expect(await list("verifications")).toHaveLength(1);
});

test("a check of another commit or another tree, or one that is cut off, is refused", async () => {
  const { base, file, propose, send, list } = await createProposed("forged");
  const { json } = await propose(COMMENTED);
  const refusal = async (text, env = {}) => {
    writeFileSync(file, text);
    const { status, stderr } = await send(["--format", "check"], env);
    expect(status).not.toBe(0);
    return stderr;
  };
  const elsewhere = jobVariables("workflow_run", { workflow_run: { head_sha: base } }, base);
  expect(await refusal(json, elsewhere)).toContain("this job is about");
  expect(await refusal(JSON.stringify({ ...JSON.parse(json), tree: base }))).toContain("tree is not that of");
  expect(await refusal(json.slice(0, 200))).toContain("check.json");
  expect(await list("verifications")).toEqual([]);
});
