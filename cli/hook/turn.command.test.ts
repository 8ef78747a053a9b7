import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith } from "@/test/command";
import { useWorkbench } from "@/test/database";
import { hookedShop } from "@/test/hook";

const workbench = useWorkbench();
const hooked = (project, args?) => hookedShop(workbench(), project, args);
const COMMIT = (file) => `echo a > ${file} && git add ${file} && git commit -m ${file}`;
const TRAILER = "Co-Authored-By: Claude Opus 5.6 <noreply@anthropic.com>";

test.each([
  ["observed", []],
  ["checked", ["--check"]],
])(
  "edits that are %s, and that a person commits later, are one attempt with that commit",
  async (project, args) => {
    const shop = await hooked(project, args);
    await shop.event("UserPromptSubmit");
    await shop.edit("notes.txt", "a\n");
    await shop.event("Stop", { model: "claude-opus-5-6" });
    const commit = shop.commit(`Take notes\n\n${TRAILER}`);
    expect((await shop.ewb(["import", ".", "--format", "git"])).status).toBe(0);
    expect((await shop.ewb(["import", ".", "--format", "git"])).status).toBe(0);
    expect(await shop.list("verifications")).toMatchObject([
      { attempt: expect.stringMatching(/^turn-/), commits: [commit] },
    ]);

    const command = ["node", "--test"];
    shop.write({ ".evidence/goals/tests.json": { key: "tests", command } });
    await shop.ewb(["prove"]);
    expect(await shop.list("cohorts")).toMatchObject([{ allTime: { included: 1, passed: 1 } }]);
  },
);

test("the edits of several turns are tied to the one commit that has them all", async () => {
  const shop = await hooked("several");
  for (const file of ["a.txt", "b.txt"]) {
    await shop.event("UserPromptSubmit");
    await shop.edit(file, "a\n");
    await shop.event("Stop");
  }
  const commit = shop.commit(`Both\n\n${TRAILER}`);
  await shop.ewb(["import", ".", "--format", "git"]);
  expect((await shop.list("verifications")).map(({ commits }) => commits)).toEqual([[commit], []]);
});

test.each(["event", "transcript"])("each turn has the model that did it, by its %s", async (source) => {
  const shop = await hooked(source);
  const transcript_path = join(folderWith(), "transcript.jsonl");
  const agent = shop.as({ transcript_path });
  await agent.event("SessionStart", { model: "first" });
  for (const model of ["second", "third"]) {
    await agent.event("UserPromptSubmit");
    const reply = { type: "assistant", timestamp: new Date(), message: { id: model, model } };
    if (source === "transcript") appendFileSync(transcript_path, `${JSON.stringify(reply)}\n`);
    await (source === "event" ? shop.as({ model }) : agent).shell(COMMIT(model));
    await agent.event("Stop");
  }
  expect((await shop.list("verifications")).map(({ title, cohort }) => [title, cohort.model])).toEqual([
    ["third", "third"],
    ["second", "second"],
  ]);
});

test.each([
  ["told", ["Interrupt"]],
  ["untold", []],
])(
  "after an interrupt of which the hook is %s, what the person commits and edits is theirs",
  async (project, events) => {
    const shop = await hooked(project);
    await shop.event("UserPromptSubmit");
    await shop.shell(COMMIT("own.txt"));
    const own = shop.git("rev-parse", "HEAD");
    for (const name of events) await shop.event(name);
    shop.commit("The person's", { "own.txt": "b" });
    shop.write({ "draft.txt": "draft" });
    await shop.event("SessionEnd");
    expect(await shop.list("verifications")).toMatchObject([{ commits: [own] }]);
  },
);

test("a conversation without a prompt has no work", async () => {
  const shop = await hooked("idle");
  await shop.event("SessionStart");
  shop.commit("The person's", { "a.txt": "a" });
  await shop.event("SessionEnd");
  expect(await shop.list("verifications")).toEqual([]);
});

test("conversations in one work tree each have their own commits and edits, whichever stops first", async () => {
  const shop = await hooked("crowded");
  const [first, second, editing, asking] = ["first", "second", "editing", "asking"].map((name) =>
    shop.as({ session_id: name, model: name }),
  );
  for (const each of [first, second, editing, asking]) await each.event("UserPromptSubmit");
  await first.shell(COMMIT("first.txt"));
  await editing.edit("edited.txt", "a");
  await second.shell(COMMIT("second.txt"));
  await first.shell("node -e 0");
  for (const each of [asking, second, editing, first]) await each.event("Stop");
  const told = (await shop.list("verifications")).map(({ cohort, title, commits }) => [
    cohort.model,
    title,
    commits.length,
  ]);
  expect(told).toEqual([
    ["first", "first.txt", 1],
    ["editing", "Changed edited.txt", 0],
    ["second", "second.txt", 1],
  ]);
});

test.each([
  ["overloaded", "API Error: 529", { included: 0, excluded: { provider_transport_failure: 1 } }],
  ["authentication_failed", "Please run /login", { included: 0 }],
  ["unknown", "The model's tool call could not be parsed (retry also failed).", { failed: 1 }],
])(
  "a turn that ends with the error %s is counted as it should be",
  async (error, last_assistant_message, allTime) => {
    const shop = await hooked(error);
    await shop.event("UserPromptSubmit");
    await shop.edit("a.txt", "a");
    await shop.event("StopFailure", { error, last_assistant_message });
    expect(await shop.list("cohorts")).toMatchObject([{ allTime }]);
  },
);
