import { expect, test } from "vitest";
import { signingKey } from "@/server/audit/key";
import { verifyAudit } from "@/server/audit/verify";
import { formatTime } from "@/server/lib/time";
import { apiOf, type Json } from "@/test/api";
import { forge } from "@/test/audit";
import { type TestProject, useProjects } from "@/test/project";
import { attempt, check, checked, goal, proof, verified } from "@/test/records";

const newProject = useProjects();
const waiting = async (shop: TestProject, query = "") =>
  (await apiOf(shop).items(`/attention?${query}`)).filter(({ status }) => status === "needs_review");
const gate = async (shop: TestProject, id: string) => (await shop.attempt(id)).gate;

test("each verdict has its gate, is listed, and can be filtered by", async () => {
  const shop = await newProject();
  const gates = {
    proven: "passed",
    unbroken: "passed",
    broken: "failed",
    empty: "inconclusive",
    unknown: "inconclusive",
    needs_review: "inconclusive",
  } as const;
  await shop.send(
    Object.keys(gates).map((verdict) => [attempt(verdict), check(verdict, verdict as keyof typeof gates)]),
  );

  for (const [verdict, expected] of Object.entries(gates))
    expect(await apiOf(shop).items(`/verifications?state=${verdict}`)).toMatchObject([
      { verdict, gate: expected },
    ]);
  expect((await apiOf(shop).items("/cohorts"))[0].allTime).toMatchObject({ passed: 2, proven: 1, weak: 1 });
});

test("a verdict that its goals do not bear out, or that the agent sent itself, passes nothing", async () => {
  const shop = await newProject();
  await shop.send(
    attempt("a"),
    check("a", "unknown", { goals: [{ key: "tests", verdict: "proven" }] }),
    attempt("b"),
  );
  await shop.as("agent").send(check("b", "proven"));

  expect(await gate(shop, "a")).toBe("inconclusive");
  expect(await shop.attempt("b")).toMatchObject({ gate: "not_tested", checked: null });
});

test("a review waits in Attention for an operator's word, which holds for that tree alone", async () => {
  const shop = await newProject();
  await shop.send(attempt("a"), check("a", "needs_review", { tree: "first" }));
  const then = formatTime(shop.now());
  const [item] = await waiting(shop);
  expect(await shop.as("verifier").act("check.accept", item)).toMatchObject({ state: "denied" });

  await shop.act("check.accept", item);
  expect([await gate(shop, "a"), await waiting(shop)]).toEqual(["passed", []]);
  expect((await shop.cohort()).allTime).toMatchObject({ passed: 1, proven: 0, weak: 0 });
  expect(await waiting(shop, `at=${then}`)).toEqual([item]);

  await shop.send(check("a", "needs_review", { tree: "first" }, { round: 2 }));
  expect(await gate(shop, "a")).toBe("passed");
  const seen = await shop.attempt("a");
  await shop.send(check("a", "needs_review", { tree: "second" }, { round: 3 }));
  expect(await shop.act("check.reject", seen)).toMatchObject({ state: "conflicted" });
  expect(await gate(shop, "a")).toBe("inconclusive");
  await shop.act("check.reject", (await waiting(shop))[0]);
  expect(await gate(shop, "a")).toBe("failed");
});

test("nothing but a check that needs review can be accepted, and history stays out of Attention", async () => {
  const shop = await newProject();
  await shop.send(
    attempt("a"),
    check("a", "broken"),
    attempt("b"),
    check("b", "needs_review", { history: true }),
  );

  expect((await shop.act("check.accept", await shop.attempt("a"))).reasons[0]?.code).toBe("no_review_needed");
  expect(await waiting(shop)).toEqual([]);
  expect(await apiOf(shop).items("/verifications?state=awaiting_review")).toMatchObject([{ attempt: "b" }]);
});

test("a later try carries no pass over an unreviewed one, unless it was checked from the same base", async () => {
  const shop = await newProject();
  const tryOf = (id: string, verdict: "needs_review" | "proven", base: string) => [
    attempt(id, { workItem: "w" }),
    check(id, verdict, { base }),
  ];
  await shop.send(tryOf("bent", "needs_review", "main"), tryOf("on top", "proven", "bent"));
  expect((await shop.cohort()).allTime).toMatchObject({ passed: 0, inconclusive: 1 });

  await shop.send(tryOf("undone", "proven", "main"));
  expect([(await shop.cohort()).allTime.passed, await waiting(shop)]).toEqual([1, []]);
});

test.each([
  ["unbroken", "failed", "passed"],
  ["needs_review", "passed", "inconclusive"],
  ["unknown", "failed", "failed"],
] as const)("a check that says %s, beside a proof that %s, gives %s", async (verdict, result, expected) => {
  const shop = await newProject();
  await shop.send(
    goal("tests"),
    attempt("a", { commit: "aaaaaaa" }),
    proof("tests", "aaaaaaa", result),
    check("a", verdict),
  );
  expect(await gate(shop, "a")).toBe(expected);
});

test.each([
  ["forty edits that no test sees", () => checked(10, "unbroken"), null, "passes_weak"],
  ["forty proven changes", () => checked(10, "proven"), 3, "awaiting_approval"],
  ["half of each", () => [checked(5, "proven"), checked(5, "unbroken")], 3, "awaiting_approval"],
  ["forty passes of another verifier", () => verified(10), 3, "awaiting_approval"],
  [
    "forty proven changes from merged history",
    () => checked(10, "proven", { mergedOnly: true }),
    null,
    "merged_work_only",
  ],
])("%s", async (_, ten, proposed, reason) => {
  const shop = await newProject();
  for (let batch = 0; batch < 4; batch++) await shop.send(ten());
  expect((await shop.level()).decision).toMatchObject({ level: 2, proposed, reasons: [reason] });
});

test("the audit makes these decisions again, and finds one that a weak pass or a viewer's word would not give", async () => {
  const shop = await newProject();
  await shop.send(checked(12, "proven"));
  await shop.send(checked(11, "proven"), attempt("bent"), check("bent", "needs_review"));
  await shop.act("check.accept", await shop.attempt("bent"));
  const text: string = await apiOf(shop).read("/export?format=audit");
  expect((await verifyAudit(text.split("\n"))).decisions).toBe(
    (await shop.entries("autonomy.decided")).length,
  );

  const weaken = (all: Json[]) => {
    for (const { body } of all.filter((line) => line.body?.check?.verdict === "proven"))
      body.check.verdict = "unbroken";
  };
  const demote = (all: Json[]) =>
    Object.assign(all.find(({ type }) => type === "check.decided").sender, { role: "viewer" });
  for (const change of [weaken, demote])
    await expect(
      verifyAudit((await forge(text, change, await signingKey(shop.db))).split("\n")),
    ).rejects.toThrow(/the entries give/);
});
