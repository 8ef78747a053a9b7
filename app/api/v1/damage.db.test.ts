import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { REPORT_KINDS } from "@/server/contract/records/mission/lessons";
import { groupBy } from "@/server/lib/collections";
import { SECOND } from "@/server/lib/time";
import { LISTS } from "@/server/reporting/lists";
import { apiOf, call } from "@/test/api";
import { folderWith } from "@/test/command";
import { damagedFile, damagedJson, oddText, seededRuns } from "@/test/damage";
import { type TestProject, useProjects } from "@/test/project";
import { READERS } from "@/test/readers";
import { attempt, COHORT, freshId } from "@/test/records";
import { furnish, idsIn, tour } from "@/test/tour";

const newProject = useProjects();
let shop: TestProject;

beforeAll(async () => {
  shop = await newProject("shop");
  await furnish(shop);
});

async function post(path: string, body: string | Uint8Array) {
  shop.pass(SECOND);
  return call(shop.db, shop.tokens.admin, path, { method: "POST", body });
}

function expectAnswer({ status, body }) {
  expect(status, JSON.stringify(body)).toBeLessThan(500);
  if (status >= 400 && !body.state) expect(body.detail).toMatch(/\w+ \w+/);
}

/** The fullest record of each type that the readers give. */
function records() {
  const all = [
    ...Object.values(READERS).flatMap(({ sample, read }) => read(folderWith(sample(1))).records),
    attempt("a", {
      costUsd: 1,
      durationMs: 1,
      try: 1,
      workItem: "w",
      changedFiles: ["a.ts"],
      payload: "Log",
    }),
    { type: "source", name: "CI", state: "partial", notes: ["Cut"] },
  ].map((record) => JSON.stringify({ ...record, project: shop.key, id: "ID", occurredAt: shop.ago(0) }));
  const types = groupBy(all, (json) => JSON.parse(json).type);
  return [...types.values()].map((group) => group.reduce((a, b) => (b.length > a.length ? b : a)));
}

test("a damaged record is kept or clearly refused, and all that was kept can be read and rebuilt", async () => {
  const damaged = fc.oneof(...records().map((json) => fc.oneof(damagedJson(json), damagedFile(json))));
  const statuses = new Set();
  const property = fc.asyncProperty(damaged, async (body) => {
    const reply = await post(
      "/evidence",
      typeof body === "string" ? body.replace('"ID"', `"${freshId("d")}"`) : body,
    );
    expectAnswer(reply);
    statuses.add(reply.status);
  });
  await fc.assert(property, seededRuns(120));
  expect([...statuses]).toEqual(expect.arrayContaining([200, 400]));

  await shop.sweep();
  const admin = apiOf(shop, "admin");
  for (const { name } of LISTS) await admin.items(`/${name}?limit=200`);
  for (const { id } of await admin.items("/missions"))
    for (const kind of REPORT_KINDS) await admin.read(`/missions/${id}/reports/${kind}`);
  expect((await admin.post(`/projects/${shop.key}/rebuild`, {})).body.error).toBeNull();
});

test("a damaged question, action or setting gets an answer or a clear refusal", async () => {
  const { id: subject, revision: expectedRevision } = await shop.level();
  const action = { requestId: "ID", subject, expectedRevision, reason: "Seen to" };
  const policy = { windowDays: 30, dailyBudgetUsd: 5, modelBuckets: [{ name: "all", models: ["a"] }] };
  const bodies = [
    ["/admission", { project: shop.key, cohort: COHORT, level: 3 }],
    ["/actions", { ...action, action: "autonomy.cap", level: 1, across: ["model"] }],
    ["/actions", { ...action, action: "finding.suppress", until: shop.ahead(1e10) }],
    ["/actions", { ...action, action: "policy.update", subject: shop.key, expectedRevision: 1, policy }],
    ["/commits/lookup", { project: shop.key, commits: ["9f2c1e7"] }],
    ["/projects", { key: "ID", classification: "internal" }],
    ["/tokens", { name: "CI", role: "agent", agent: "coder", projects: [shop.key] }],
    ["/users", { login: "ID", admin: false, roles: { [shop.key]: "viewer" } }],
  ] as const;
  const requests = bodies.map(([path, body]) =>
    fc.tuple(fc.constant(path), damagedJson(JSON.stringify(body))),
  );
  const property = fc.asyncProperty(fc.oneof(...requests), async ([path, body]) =>
    expectAnswer(await post(path, body.replace('"ID"', `"${freshId("d")}"`))),
  );
  await fc.assert(property, seededRuns(50));
});

test("an odd value in any parameter gets an answer or a clear refusal", async () => {
  const anyName = new Proxy({}, { get: () => ["ODD"] });
  const paths = tour(["ODD", ...(await idsIn(shop))], anyName).filter(({ path }) => path.includes("ODD"));
  const property = fc.asyncProperty(fc.noBias(fc.constantFrom(...paths)), oddText, async ({ path }, odd) => {
    const value = `${new URLSearchParams({ "": odd })}`.slice(1).replaceAll(".", "%2E");
    expectAnswer(await apiOf(shop, "admin").get(path.replaceAll("ODD", value)));
  });
  await fc.assert(property, seededRuns(80));
});
