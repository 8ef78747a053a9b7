import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { packagePath } from "@/db/package";
import { createChecked, FLOORED } from "@/test/check";
import { ewb, folderWith } from "@/test/command";
import { useWorkbench } from "@/test/database";
import { jobVariables, runAction } from "@/test/github/actions";
import { serveGitHub } from "@/test/github/hub";
import { pull, REPOSITORY } from "@/test/github/samples";

const workbench = useWorkbench();
const TRAILER = "\n\nCo-Authored-By: Claude Opus 4.5 <noreply@anthropic.com>";

test("one job checks a pull request, and a second one, which holds the token, records it", async () => {
  const packed = folderWith();
  const pack = ["pack", "--silent", "--ignore-scripts", "--pack-destination", packed];
  const tarball = execFileSync("npm", pack, { cwd: packagePath(), encoding: "utf8" }).trim();
  const shop = createChecked();
  shop.git("switch", "-qc", "change-1");
  const head = shop.commit(`Round down${TRAILER}`, FLOORED);
  const { url, hub } = await serveGitHub({ pulls: [pull(1, head)] });
  const artifacts = folderWith();
  const cloneOn = (branch) => (folder) => shop.git("clone", "-qb", branch, `file://${shop.path}`, folder);

  const proposed = { pull_request: { number: 1, head: { sha: head }, base: { sha: shop.base } } };
  const env = jobVariables("pull_request", proposed, head, url);
  const inputs = { package: join(packed, tarball) };
  const checked = await runAction({ env, inputs, artifacts, checkOut: cloneOn("change-1") });
  expect(checked).toMatchObject({ status: 1, verdict: "broken", log: expect.stringContaining("::error") });
  expect(hub.comments).toMatchObject([{ body: expect.stringContaining("rounds half up") }]);

  const { client } = workbench();
  await client.createProject({ key: "ci" });
  const { token } = await client.createToken({ name: "ci", role: "verifier", projects: ["ci"] });
  const source = { id: REPOSITORY.id, owner: { login: "acme" } };
  const workflow_run = { id: 9, head_sha: head, head_branch: "change-1", head_repository: source };
  const recorded = await runAction({
    // The first job's folder has the package already.
    env: { ...jobVariables("workflow_run", { workflow_run }, shop.base, url), RUNNER_TEMP: env.RUNNER_TEMP },
    inputs: {
      ...inputs,
      mode: "record",
      project: "ci",
      "workbench-url": client.url,
      "workbench-token": token,
    },
    artifacts,
    checkOut: cloneOn("main"),
  });
  expect(recorded.status, recorded.log).toBe(0);
  const { items } = await client.list("verifications", { project: "ci" });
  expect(items).toMatchObject([{ gate: "failed", commit: head, verdict: "broken" }]);
  expect(hub.comments).toMatchObject([{ body: expect.stringContaining(`/verification/${items[0].id}`) }]);
});

test.each([
  ["pull_request", { "workbench-token": "sample" }, "must hold no workbench token"],
  ["pull_request_target", {}, "jobs are trusted"],
  ["workflow_run", {}, "jobs are trusted"],
  ["pull_request", { mode: "record" }, "recorded in a workflow_run job"],
])("on %s with %j, the action stops before it has the change", async (event, inputs, why) => {
  const checkOut = () => expect.unreachable();
  const ran = await runAction({ env: jobVariables(event, {}, ""), inputs, artifacts: "", checkOut });
  expect(ran).toMatchObject({ status: 2, log: expect.stringContaining(why) });
});

test("`ewb init --ci` writes workflows that give the action its own inputs, and keeps an edited one", async () => {
  const shop = createChecked();
  const init = async () =>
    JSON.parse((await ewb(["init", "--action", "acme/ewb@v1", "--json"], { cwd: shop.path })).stdout);
  const { written } = await init();
  const [checking, recording] = written.map((path) => parse(readFileSync(join(shop.path, path), "utf8")));
  expect(checking.jobs["ewb-check"].steps).toEqual([{ uses: "acme/ewb@v1" }]);
  expect(recording.on.workflow_run.workflows).toEqual([checking.name]);
  const { inputs } = parse(readFileSync(packagePath("action.yml"), "utf8"));
  expect(Object.keys(inputs)).toEqual(
    expect.arrayContaining(Object.keys(recording.jobs["ewb-record"].steps[0].with)),
  );

  shop.write({ [written[0]]: "# Ours.\n" });
  expect(await init()).toMatchObject({ written: [], kept: written });
  expect(readFileSync(join(shop.path, written[0]), "utf8")).toBe("# Ours.\n");
});
