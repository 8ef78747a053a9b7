import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { REQUEST_BYTES_MAX } from "@/server/contract/limits";
import { apiOf, call, type Json } from "@/test/api";
import { useProjects } from "@/test/project";
import { attempt, stamped } from "@/test/records";
import { ENDPOINTS } from "./endpoints";

const newProject = useProjects();
const GZIP = { "content-encoding": "gzip" };

type Spelling = (lines: string[]) => RequestInit;

async function post(spell: Spelling) {
  const shop = await newProject();
  const lines = stamped([attempt("a"), attempt("é", { title: "one\u2028line" })], shop.key, shop.now()).map(
    (record) => JSON.stringify(record),
  );
  const reply = await call(shop.db, shop.tokens.verifier, "/evidence", { method: "POST", ...spell(lines) });
  return { ...reply, kept: (await shop.entries("attempt")).map(({ body }) => body.id) };
}

test.each<[string, Spelling]>([
  ["an array", (lines) => ({ body: `[${lines}]` })],
  [
    "an indented array with a BOM",
    (lines) => ({ body: `\ufeff\n${JSON.stringify(JSON.parse(`[${lines}]`), null, 2)}` }),
  ],
  ["NDJSON", (lines) => ({ body: lines.join("\n") })],
  [
    "NDJSON with a BOM, CRLF and empty lines",
    (lines) => ({ body: `\ufeff${lines.join("\r\n \r\n")}\r\n\r\n` }),
  ],
  ["gzip", (lines) => ({ body: gzipSync(lines.join("\n")), headers: GZIP })],
])("evidence is read from %s", async (_, spell) => {
  expect(await post(spell)).toMatchObject({ status: 200, body: { accepted: 2 }, kept: ["a", "é"] });
});

test.each<[string, Spelling, object]>([
  [
    "a bad value",
    ([a, b]) => ({ body: `${a}\n\n${b!.replace("completed", "done")}` }),
    { status: 400, index: 1, field: "result" },
  ],
  ["a cut line", (lines) => ({ body: lines.join("\n").slice(0, -5) }), { status: 400, index: 1 }],
  ["a cut array", (lines) => ({ body: `[${lines}` }), { status: 400 }],
  ["a record that is no object", ([a]) => ({ body: `[${a}, null]` }), { status: 400, index: 1 }],
  ["no body", () => ({}), { status: 400 }],
  [
    "Latin-1",
    (lines) => ({ body: Buffer.from(lines.join("\n"), "latin1") }),
    { status: 400, detail: expect.stringContaining("UTF-8") },
  ],
  [
    "cut gzip",
    (lines) => ({ body: gzipSync(lines.join("\n")).subarray(0, -9), headers: GZIP }),
    { status: 400 },
  ],
  ["an unknown encoding", ([a]) => ({ body: a, headers: { "content-encoding": "br" } }), { status: 415 }],
  [
    "one id with two contents",
    ([a]) => ({ body: `${a}\n${a!.replace("completed", "failed")}` }),
    { status: 409, code: "id_conflict", index: 1 },
  ],
  [
    "5,001 lines",
    ([a]) => ({ body: `${a}\n`.repeat(5001) }),
    { status: 413, detail: expect.stringContaining("5000") },
  ],
  [
    "gzip that grows past 16 MiB",
    ([a]) => ({ body: gzipSync(a + " ".repeat(REQUEST_BYTES_MAX)), headers: GZIP }),
    { status: 413, detail: expect.stringContaining("16 MiB") },
  ],
  [
    "deep JSON",
    () => ({ body: "[".repeat(100_000) }),
    { status: 413, detail: expect.stringContaining("32") },
  ],
  [
    "a list of millions",
    ([a]) => ({ body: `${a!.slice(0, -1)},"commits":[${"1,".repeat(4e6)}1]}` }),
    { status: 400, field: "commits" },
  ],
])("%s gets a problem document, and writes nothing", async (_, spell, problem) => {
  expect(await post(spell)).toMatchObject({ body: problem, kept: [] });
});

test("every route needs a token, and an agent's reads no evidence", async () => {
  const shop = await newProject();
  for (const { method, path } of ENDPOINTS) {
    const { body } = await call(shop.db, "unknown", path.replace(/\{\w+\}/, "x"), { method });
    expect(body.code, path).toBe("unauthenticated");
  }
  for (const path of ["/attention", "/activity", `/cohorts/${shop.cohortId()}`, "/tokens", "/users"])
    expect((await apiOf(shop, "agent").get(path)).status, path).toBe(403);
});

test("an admin makes a project and a token, which works until it is revoked", async () => {
  const shop = await newProject();
  const admin = apiOf(shop, "admin");
  expect((await admin.post("/projects", { key: "Made" })).body.key).toBe("made");
  expect((await admin.post("/projects", { key: "made" })).status).toBe(409);
  expect((await admin.post("/tokens", { name: "Bot", role: "agent", projects: ["made"] })).body.field).toBe(
    "agent",
  );
  const { id, token } = (await admin.post("/tokens", { name: "CI", role: "viewer", projects: ["made"] }))
    .body;
  expect((await call(shop.db, token, "/proofs")).body.snapshot.projects).toEqual(["made"]);
  expect(JSON.stringify(await admin.items("/tokens"))).not.toContain(token);
  expect((await admin.request("DELETE", `/tokens/${id}`)).status).toBe(204);
  expect((await call(shop.db, token, "/proofs")).status).toBe(401);
});

test("only an operator opens a payload", async () => {
  const shop = await newProject();
  await shop.send(attempt("a", { payload: "The prompt" }));
  const path = `/activity/${(await shop.entries("attempt"))[0]!.id}`;
  expect(await apiOf(shop).read(`${path}/payload`)).toBe("The prompt");
  expect((await apiOf(shop, "verifier").get(`${path}/payload`)).status).toBe(403);
  expect(JSON.stringify(await apiOf(shop, "viewer").read(path))).not.toContain("The prompt");
});

test.each([
  ["/nothing", 404],
  ["/evidence", 405],
  ["/cohorts/%00", 404],
  ["/cohorts/%E0", 404],
  ["/policies/constructor", 404],
])("GET %s is a %d", async (path, status) => {
  expect((await apiOf(await newProject()).get(path)).body.status).toBe(status);
});

test("the OpenAPI document needs no token, has every route, and resolves its references", async () => {
  const { body }: Json = await call((await newProject()).db, "", "/openapi.json");
  for (const { method, path } of ENDPOINTS)
    expect(body.paths[path], path).toHaveProperty(method.toLowerCase());
  const named = [...JSON.stringify(body).matchAll(/"\$ref":"([^"]*)"/g)].map(([, target]) => target);
  const defined = Object.keys(body.components.schemas).map((name) => `#/components/schemas/${name}`);
  expect(new Set(named)).toEqual(new Set(defined));
  expect(
    body.paths["/evidence"].post.requestBody.content["application/json"].schema.items.oneOf[0],
  ).toMatchObject({
    required: expect.arrayContaining(["type", "project", "id", "occurredAt", "cohort", "result"]),
    properties: { result: { enum: expect.arrayContaining(["completed"]) } },
  });
});
