import { expect, test } from "vitest";
import { folderWith } from "@/test/command";
import { useWorkbench } from "@/test/database";
import { check, merged, pull, run, serveGitHub, sha } from "@/test/github";
import { answer } from "@/test/loopback";

const workbench = useWorkbench();
const list = async (name, project) => (await workbench().client.list(name, { project })).items;

test("a sync adds only what changed, and an outage at GitHub is a finding until the next one", async () => {
  let refusing = false;
  const { url, hub } = await serveGitHub(
    {
      pulls: [pull(1, sha("a"))],
      checks: { [sha("a")]: [check(10, "success")] },
      runs: { main: [run(20, sha("b"), "success")] },
    },
    (response) => {
      if (refusing) answer(response, 401, { message: "Bad credentials" });
      return refusing;
    },
  );
  const sync = () =>
    workbench().ewb(["sync", "github", "acme/shop", "--project", "hub", "--base-url", url, "--json"]);
  const accepted = async () => JSON.parse((await sync()).stdout).accepted;

  expect([await accepted(), await accepted()]).toEqual([4, 0]);
  Object.assign(hub.pulls[0], { title: "Renamed", ...merged(50, sha("d")) });
  hub.runs.main.unshift(run(60, sha("d"), "success"));
  expect(await accepted()).toBe(2);
  expect(await list("cohorts", "hub")).toMatchObject([
    { cohort: { agent: "copilot" }, allTime: { included: 1, passed: 1 } },
  ]);

  refusing = true;
  expect(await sync()).toMatchObject({ status: 1, stderr: expect.stringContaining("refused the token") });
  expect(await list("attention", "hub")).toMatchObject([{ finding: { detector: "source_unavailable" } }]);
  refusing = false;
  await sync();
  expect(await list("attention", "hub")).toEqual([]);
});

test("a SARIF file is known by its content, and importing it again adds nothing", async () => {
  const rules = [{ id: "injection", properties: { "security-severity": "9.8" } }];
  const runs = [
    { tool: { driver: { name: "lint", rules } }, results: [{ ruleId: "injection" }, { ruleId: "style" }] },
  ];
  const cwd = folderWith({ "out.json": JSON.stringify({ version: "2.1.0", runs }) });
  const imported = async () =>
    JSON.parse((await workbench().ewb(["import", "out.json", "-p", "scanned", "--json"], { cwd })).stdout)
      .accepted;
  expect([await imported(), await imported()]).toEqual([1, 0]);
  expect(await list("findings", "scanned")).toHaveLength(2);
  expect(await list("attention", "scanned")).toMatchObject([
    { title: "lint reports injection", section: "decision" },
  ]);
});
