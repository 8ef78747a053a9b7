import { expect, test } from "vitest";
import type { ComparisonQuery } from "@/server/contract/requests/inquiries";
import { DAY } from "@/server/lib/time";
import { type TestProject, useProjects } from "@/test/project";
import { asViewer } from "@/test/reading";
import { verified } from "@/test/records";
import { selectChoices } from "./choices";
import { selectComparison } from "./comparison";

const newProject = useProjects();

const MODELS = { by: "model", a: "large", b: "small" } as const;

const compare = (shop: TestProject, query: ComparisonQuery, at?: number) =>
  asViewer(shop, (snapshot) => selectComparison(snapshot, query), at);

function work(passed: number, failed: number, cohort: object, fields: object = {}) {
  return [
    verified(passed, "passed", { cohort, ...fields }),
    verified(failed, "failed", { cohort, ...fields }),
  ];
}

test("two cohorts get their rates, the difference, and a cost that counts the failures", async () => {
  const shop = await newProject();
  const query = { by: "cohort", a: shop.cohortId({ model: "large" }), b: shop.cohortId() } as const;
  await shop.send(work(8, 1, { model: "large" }, { costUsd: 2 }), work(3, 7, {}));
  const early = shop.now();
  await shop.send(work(1, 0, { model: "large" }));

  expect((await compare(shop, query)).items).toMatchObject([
    {
      a: { rate: { passed: 9, included: 10 }, cost: { perPassedUsd: 2.25, known: 9, unknown: 1 } },
      b: { rate: { passed: 3, included: 10 }, cost: { perPassedUsd: null, unknown: 10 } },
      span: "window",
      differsIn: ["model"],
      difference: { interval: [expect.closeTo(0.1705, 4), expect.closeTo(0.809, 4)] },
      ahead: "a",
    },
  ]);
  expect((await compare(shop, query, early)).items).toMatchObject([
    { a: { cost: { unknown: 0 } }, ahead: null, difference: null, reason: { code: "too_few_to_compare" } },
  ]);
});

test("two models are compared resource by resource, and never pooled", async () => {
  const shop = await newProject();
  await shop.send(
    work(20, 0, { model: "large" }),
    work(8, 12, {}),
    work(2, 0, { harness: "0" }),
    work(8, 12, { model: "large", resource: "web" }),
    work(20, 0, { resource: "web", agent: "other" }),
    work(5, 0, { model: "large", resource: "docs" }),
  );
  const { items, unpaired } = await compare(shop, MODELS);
  expect(
    items.map(({ a, b, ahead, differsIn }) => [
      a.cohort.cohort.resource,
      a.rate.rate,
      b.rate.rate,
      ahead,
      differsIn,
    ]),
  ).toEqual([
    ["api", 1, 0.4, "a", ["model"]],
    ["web", 0.4, 1, "b", ["agent", "model"]],
  ]);
  expect(unpaired.map(({ cohort }) => [cohort.resource, cohort.harness])).toEqual([
    ["api", "0"],
    ["docs", "1"],
  ]);
});

test("work that has left the window is compared over all time, unless the window is asked for", async () => {
  const shop = await newProject();
  const old = { occurredAt: shop.ago(200 * DAY), costUsd: 1 };
  await shop.send(work(20, 0, { model: "large" }, old), work(8, 12, {}, old));
  expect((await compare(shop, MODELS)).items).toMatchObject([
    { span: "allTime", ahead: "a", b: { cost: { perPassedUsd: 2.5 } } },
  ]);
  expect((await compare(shop, { ...MODELS, over: "window" })).items).toMatchObject([
    { span: "window", ahead: null, b: { rate: { rate: null }, cost: { known: 0 } } },
  ]);
});

test("another project's cohort or model answers as one that does not exist", async () => {
  const [shop, secret] = [await newProject(), await newProject()];
  await shop.send(work(1, 0, {}));
  const queries = [
    MODELS,
    { by: "cohort", a: secret.cohortId({ model: "large" }), b: shop.cohortId() } as const,
  ];
  const refusals = () => Promise.all(queries.map((query) => compare(shop, query).catch((error) => error)));
  const missing = await refusals();
  expect(missing).toMatchObject([{ code: "not_found" }, { code: "not_found" }]);
  await secret.send(work(1, 0, { model: "large" }));
  expect(await refusals()).toEqual(missing);
});

test("the pair on offer is the best-tried one at the same work", async () => {
  const shop = await newProject();
  const web = { resource: "web" };
  await shop.send(
    work(9, 0, {}),
    work(1, 0, { model: "new" }),
    work(5, 0, { ...web, model: "large" }),
    work(4, 0, web),
  );
  const offered = (a?: string) => asViewer(shop, (snapshot) => selectChoices(snapshot, { by: "model", a }));
  expect(await offered()).toMatchObject({ a: "large", b: "small" });
  expect(await offered("new")).toMatchObject({ a: "new", b: "small" });
});
