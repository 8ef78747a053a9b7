import { expect, test } from "vitest";
import { groupBy } from "@/server/lib/collections";
import { useProjects } from "@/test/project";
import { attempt, unverified, verification } from "@/test/records";

const newProject = useProjects();

test("requests that wait together share a commit, and each keeps its sender and its receipt", async () => {
  const shop = await newProject();
  const receipts = await Promise.all([
    shop.send(attempt("first")),
    shop.as("agent").send(attempt("a"), verification("a")),
    shop.send(attempt("b"), verification("b")),
    shop.send(attempt("c")),
  ]);
  expect(receipts.map(({ accepted }) => accepted)).toEqual([1, 2, 2, 1]);
  expect(new Set(receipts.map(({ watermark }) => watermark)).size).toBe(2);
  expect((await shop.entries("attempt")).map(({ sender }) => sender.role)).toEqual([
    "verifier",
    "agent",
    "verifier",
    "verifier",
  ]);
  expect([(await shop.attempt("a")).gate, (await shop.attempt("b")).gate]).toEqual(["not_tested", "passed"]);
});

test("a record that two members of a group send is kept once", async () => {
  const shop = await newProject();
  const twice = attempt("a", { occurredAt: shop.ago(0) });
  const receipts = await Promise.all([shop.send(attempt("first")), shop.send(twice), shop.send(twice)]);
  expect(receipts.slice(1)).toMatchObject([
    { accepted: 1, duplicates: 0 },
    { accepted: 0, duplicates: 1 },
  ]);
  expect(receipts[2].watermark).toBe(receipts[1].watermark);
});

test("a refusal reaches only the request at fault, and none of that request is kept", async () => {
  const shop = await newProject();
  const results = await Promise.allSettled([
    shop.send(attempt("first")),
    shop.send(attempt("a")),
    shop.send(attempt("lost"), attempt("first", { title: "Another" })),
    shop.send(attempt("b")),
  ]);
  const fine = { value: { accepted: 1 } };
  expect(results).toMatchObject([fine, fine, { reason: { code: "id_conflict" } }, fine]);
  expect((await shop.entries("attempt")).map(({ body }) => body.id)).toEqual(["first", "a", "b"]);
});

test("a group is kept short, however many wait", async () => {
  const shop = await newProject();
  const receipts = await Promise.all(Array.from({ length: 7 }, () => shop.send(unverified(40))));
  const commits = groupBy(receipts, ({ watermark }) => watermark);
  expect([...commits.values()].map(({ length }) => length)).toEqual([1, 5, 1]);
});
