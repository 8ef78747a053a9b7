import { Ajv2020 } from "ajv/dist/2020";
import { parse } from "csv-parse/sync";
import { expect, test, vi } from "vitest";
import { handle } from "@/app/api/v1/handle";
import { systemCaller } from "@/server/access/caller";
import { changeProject } from "@/server/access/projects";
import { revokeToken } from "@/server/access/tokens";
import { EXPORT_BYTES_MAX } from "@/server/contract/limits";
import { MINUTE } from "@/server/lib/time";
import { LISTS } from "@/server/reporting/lists";
import { apiOf, call, type Json } from "@/test/api";
import { type TestProject, useProjects } from "@/test/project";
import { attempt, goal, proof, unverified, verification } from "@/test/records";
import { furnish } from "@/test/tour";
import { listExport } from "./export";

const newProject = useProjects();
const ADMIN = systemCaller("Test");
const NAMES = LISTS.map(({ name }) => name);

const rowsOf = (csv: string): Json[] => parse(csv, { columns: true });

function open(shop: TestProject, query: string) {
  const headers = { authorization: `Bearer ${shop.tokens.viewer}` };
  return handle(shop.db, new Request(`http://localhost/api/v1/export?${query}`, { headers }));
}

async function everyExport(shop: TestProject, more = "") {
  const queries = [...NAMES.flatMap((name) => [`list=${name}`, `list=${name}&format=csv`]), "format=audit"];
  const files: Record<string, string> = {};
  for (const query of queries) {
    const response = await open(shop, query + more);
    expect(response.status, query).toBe(200);
    files[query] = await response.text();
  }
  return files;
}

test("every list exports what it shows, as JSON that fits its published schema and as CSV", async () => {
  const shop = await newProject();
  await furnish(shop);
  const api = apiOf(shop, "viewer");
  const at = `at=${shop.ago(0)}`;
  shop.pass(MINUTE);
  for (const name of NAMES) {
    const { items, snapshot } = await api.read(`/${name}?${at}&limit=200`);
    const exported = await api.read(`/export?list=${name}&${at}`);
    expect(exported).toMatchObject({
      schemaVersion: 1,
      items,
      snapshot,
      nextCursor: null,
      classification: "internal",
    });
    expect(exported).toMatchObject({ projectionVersions: { [shop.key]: 2 }, policies: [{ revision: 1 }] });

    const { body: schema } = await call(shop.db, "", `/export/schema.json?list=${name}`);
    const fits = new Ajv2020({ validateFormats: false, strict: false }).compile(schema);
    expect(fits(exported), JSON.stringify(fits.errors)).toBe(true);
    expect(fits({ ...exported, items: [{ id: 7 }] })).toBe(false);

    const rows = rowsOf(await api.read(`/export?list=${name}&format=csv&${at}`));
    expect(rows.map((row) => [row.id, row["snapshot.watermark"]])).toEqual(
      items.map(({ id }) => [id, snapshot.watermark]),
    );
  }
  const [row] = rowsOf(await api.read("/export?format=csv&model=small"));
  expect(row).toMatchObject({ "cohort.config": "", "allTime.passed": "11", "allTime.rate": String(11 / 12) });
});

test("pages hold one snapshot while others write, and the export is in Activity once", async () => {
  const shop = await newProject();
  await shop.send(unverified(7));
  const api = apiOf(shop, "viewer");
  const whole = await api.items("/verifications");
  const seen: Json[] = [];
  for (let query = "limit=3&agent=coder"; query; ) {
    const { items, nextCursor } = await api.read(`/export?list=verifications&${query}`);
    seen.push(...items);
    await shop.send(unverified(2, { occurredAt: shop.ago(MINUTE) }));
    query = nextCursor && `cursor=${nextCursor}`;
  }
  expect(seen).toEqual(whole);
  expect(await api.items("/activity?state=export.made")).toMatchObject([
    {
      title: "Export of verifications, in the json format",
      sender: { role: "viewer" },
      detail: /agent: coder/,
    },
  ]);

  const { nextCursor } = await api.read("/verifications?limit=1");
  expect((await api.get(`/export?list=verifications&cursor=${nextCursor}`)).body.code).toBe("invalid_cursor");
  const paged = await open(shop, "list=verifications&format=csv&limit=10");
  const rest = await open(shop, /<\?(.*)>; rel="next"/.exec(paged.headers.get("link")!)![1]!);
  expect([rowsOf(await paged.text()).length, rowsOf(await rest.text()).length]).toEqual([10, 3]);
  expect((await api.read("/export?list=verifications&all=true&limit=2")).items).toHaveLength(13);
});

test("a page stops short of its limit in bytes, and the next goes on from there", async () => {
  const shop = await newProject();
  await shop.send(unverified(600, { title: "word ".repeat(3200) }));
  const text = await (await open(shop, "list=verifications")).text();
  expect(Buffer.byteLength(text)).toBeLessThan(EXPORT_BYTES_MAX);
  const first = JSON.parse(text);
  const second = await (await open(shop, `list=verifications&cursor=${first.nextCursor}`)).json();
  expect(new Set([...first.items, ...second.items].map(({ id }) => id)).size).toBe(600);
  expect((await apiOf(shop).get("/export?limit=5001")).body).toMatchObject({ status: 400, field: "limit" });
});

test("when access is lost between two pages, the next is refused and holds no data", async () => {
  const shop = await newProject();
  await shop.send(unverified(4));
  const api = apiOf(shop, "viewer");
  const { nextCursor: cursor } = await api.read("/export?list=verifications&limit=1");
  const withoutRole = async () => ({ ...shop.callers.viewer, roles: new Map() });
  await expect(listExport(shop.db, withoutRole, { list: "verifications", cursor })).rejects.toThrow(
    /lost access/,
  );

  await changeProject(shop.db, ADMIN, shop.key, { classification: "restricted" });
  const refused = await api.get(`/export?list=verifications&cursor=${cursor}`);
  expect(refused.status).toBe(403);
  expect(JSON.stringify(refused.body)).not.toMatch(/att_|items/);
});

test.each(["list=verifications&format=csv&all=true&limit=1", "format=audit"])(
  "a stream breaks off when its token is revoked: %s",
  async (query) => {
    const shop = await newProject();
    await shop.send(unverified(4));
    const reader = (await open(shop, query)).body!.getReader();
    await reader.read();
    await revokeToken(shop.db, ADMIN, shop.callers.viewer.id);
    await expect(reader.read()).rejects.toThrow(/revoked/);
  },
);

test("a client that goes away ends its export", async () => {
  const shop = await newProject();
  await shop.send(unverified(9));
  const authenticate = vi.fn(async () => shop.callers.viewer);
  const response = await listExport(shop.db, authenticate, {
    list: "verifications",
    all: true,
    limit: 1,
  });
  const reader = response.body!.getReader();
  await reader.read();
  await reader.read();
  await reader.cancel();
  await shop.entries();
  expect(authenticate).toHaveBeenCalledTimes(2);
});

test("only an operator exports a restricted project, and an agent exports nothing", async () => {
  const shop = await newProject();
  await changeProject(shop.db, ADMIN, shop.key, { classification: "restricted" });
  for (const query of ["format=json", "format=csv", "format=audit"]) {
    for (const role of ["viewer", "verifier", "agent"] as const)
      expect((await apiOf(shop, role).get(`/export?${query}`)).status).toBe(403);
  }
  expect(await shop.entries("export.made")).toEqual([]);
  expect((await apiOf(shop).read("/export")).classification).toBe("restricted");
});

test("formulas and terminal escapes stay text in CSV, and exact in JSON", async () => {
  const shop = await newProject();
  const titles = [
    "=cmd|'/c calc'!A1",
    "+1",
    "-1",
    "@SUM(A1)",
    "\tx",
    "\rx",
    'a,"b"\nc',
    "\u001b[2J\u009b\u202e<b>",
  ];
  await shop.send(titles.map((title, index) => attempt(`a${index}`, { title })));
  const files = await everyExport(shop);
  const byAttempt = (rows: Json[]) =>
    rows.toSorted((a, b) => a.attempt.localeCompare(b.attempt)).map(({ title }) => title);
  expect(byAttempt(rowsOf(files["list=verifications&format=csv"]!))).toEqual([
    ...titles.slice(0, 6).map((title) => `'${title}`),
    'a,"b"\nc',
    "\\u001b[2J\\u009b\\u202e<b>",
  ]);
  expect(byAttempt(JSON.parse(files["list=verifications"]!).items)).toEqual(titles);
  for (const text of Object.values(files))
    expect(text.replace(/[\t\r\n]/g, "")).not.toMatch(/[\p{Cc}\u202e]/u);
});

test("no export holds a prompt, a log body, a secret or a local path", async () => {
  const shop = await newProject();
  const leak = `ghp_${"a1B2".repeat(9)} in /home/dana/shop/.env`;
  await shop.send(
    attempt("a1", {
      title: leak,
      critical: true,
      payload: "PROMPT-TEXT",
      links: [{ kind: "log", url: "https://ci:hunter22@ci.test/1" }],
    }),
    verification("a1", "failed", { issues: [{ key: "k", severity: "critical", summary: leak }] }),
    goal("build", { title: leak }),
    proof("build", "c1", "failed", { detail: leak, payload: "LOG-BODY" }),
  );
  await shop.act("autonomy.cap", await shop.level(), { level: 0, reason: leak });
  await open(shop, `list=activity&q=${encodeURIComponent(leak)}`);
  const all = Object.values(await everyExport(shop)).join();
  expect(all).toContain("[masked] in ~/shop/.env");
  const { fingerprint } = (await shop.entries("attempt"))[0]!;
  for (const secret of [
    "PROMPT-TEXT",
    "LOG-BODY",
    "ghp_",
    "dana",
    "hunter22",
    shop.tokens.viewer,
    fingerprint,
  ])
    expect(all).not.toContain(secret);
});

test("a project that the caller cannot see changes none of their exports", async () => {
  const shop = await newProject();
  await furnish(shop);
  const readingTime = shop.pass(5 * MINUTE);
  const at = `&at=${shop.ago(MINUTE)}`;
  const before = await everyExport(shop, at);
  const missing = await apiOf(shop).get("/export?project=unseen");

  const hidden = await newProject("unseen");
  await furnish(hidden, "secret");
  await changeProject(shop.db, ADMIN, "unseen", { classification: "restricted" });
  await apiOf(shop, "admin").read("/export?resource=secret");
  expect(Object.values(await everyExport(shop)).join()).not.toMatch(/unseen|resource: secret|CI of secret/);
  expect(await apiOf(shop).get("/export?project=unseen")).toEqual(missing);
  shop.pass(readingTime - shop.now());
  expect(await everyExport(shop, at)).toEqual(before);
});

test("an export names the order that its rows are in", async () => {
  const api = apiOf(await newProject(), "viewer");
  expect((await api.read("/export?list=attention&sort=-priority")).order).toBe("priority");
  expect((await api.read("/export?list=findings&sort=-time")).order).toBe("-time");
});

test("a finding that opens again is listed by that time, and keeps its first", async () => {
  const shop = await newProject();
  await shop.send(goal("pay"), goal("cart"), proof("pay", "aaaaaaa", "failed"));
  await shop.send(proof("cart", "aaaaaaa", "failed"), proof("pay", "bbbbbbb", "passed"));
  await shop.send(proof("pay", "ccccccc", "failed"));
  const [pay, cart] = (await apiOf(shop, "viewer").read("/export?list=findings")).items;
  const times = [pay.firstObserved, cart.openedAt, pay.openedAt];
  expect(times).toEqual([...new Set(times)].sort());
});
