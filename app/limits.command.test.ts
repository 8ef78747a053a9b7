// Past each limit, through the real server and the real command, both with a cap on their heap.
import { once } from "node:events";
import { truncateSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { Readable } from "node:stream";
import { json } from "node:stream/consumers";
import { deflateSync, gzipSync } from "node:zlib";
import { afterEach, beforeAll, describe, expect, test } from "vitest";
import { FILE_BYTES_MAX, PAYLOAD_BYTES_MAX } from "@/server/contract/limits";
import { folderWith } from "@/test/command";
import { useWorkbench } from "@/test/database";
import { attempt, stamped } from "@/test/records";
import { serverActions, submit } from "@/test/session";

const MIB = 2 ** 20;
const env = { NODE_OPTIONS: "--max-old-space-size=256" };
const workbench = useWorkbench({ args: ["--no-worker"], env });

const record = (fields = {}, id = "a") =>
  JSON.stringify(stamped([attempt(id, fields)], "shop", Date.now() * 1000)[0]);
/** After a good record, which must not be kept either. */
const second = (fields) => `${record({}, "good")}\n${record(fields)}`;
const filled = (item: string) => `${item},`.repeat((15 * MIB) / (item.length + 1)) + item;
const newestEntry = async () => (await workbench().client.list("activity", { limit: 1 })).items[0];

/** Stops sending once the answer has come, so a body without end gets one only if the server stops reading. */
async function post(body: string | Buffer | Iterable<Buffer>, headers = {}) {
  const { url, token } = workbench();
  const sent = request(`${url}/api/v1/evidence`, {
    method: "POST",
    headers: { authorization: `Bearer ${token}`, ...headers },
  }).on("error", () => {});
  Readable.from(body).pipe(sent);
  const [response] = await once(sent, "response");
  return json(response).finally(() => sent.destroy());
}

function* endless(chunk: Buffer, first = chunk) {
  yield first;
  while (true) yield chunk;
}

describe("past a limit nothing is written", () => {
  let before: unknown;
  beforeAll(async () => {
    await workbench().client.createProject({ key: "shop" });
    before = await newestEntry();
  });
  afterEach(async () => expect(await newestEntry()).toEqual(before));

  const spaces = Buffer.alloc(MIB, " ");
  const tomorrow = () => new Date(Date.now() + 25 * 3_600_000).toISOString();

  test.each([
    ["5,001 records in an array", () => post(`[${Array(5001).fill(record())}]`), "5000 records"],
    ["5,001 lines", () => post(`${record()}\n`.repeat(5001)), "5000 records"],
    ["millions of empty records", () => post(`[${filled("{}")}]`), "1000000 objects"],
    [
      "millions of objects, spread over lines",
      () => post(`{"a":[${"{},".repeat(999)}{}]}\n`.repeat(5000)),
      "1000000 objects",
    ],
    [
      "a million bad items in a list",
      () => post(record({ links: Array(999_000).fill({}) })),
      "links has more than the limit of 1000",
    ],
    ["a stated length of a terabyte", () => post(endless(spaces), { "content-length": 2 ** 40 }), "16 MiB"],
    ["a body without end", () => post(endless(spaces)), "16 MiB"],
    [
      "a gzip bomb without end",
      () => post(endless(gzipSync(spaces)), { "content-encoding": "gzip" }),
      "16 MiB",
    ],
    [
      "a deflate bomb",
      () => post(deflateSync(Buffer.alloc(64 * MIB)), { "content-encoding": "deflate" }),
      "16 MiB",
    ],
    ["JSON 33 deep", () => post(`${"[".repeat(33)}${"]".repeat(33)}`), "limit of 32"],
    ["JSON millions deep", () => post('{"a":'.repeat(3e6)), "limit of 32"],
    ["an id of 257 characters", () => post(second({ id: "x".repeat(257) })), "id is over the limit of 256"],
    ["a name of 15 MiB", () => post(second({ cohort: { agent: "x".repeat(15 * MIB) } })), "limit of 256"],
    ["a text of 16 KiB and a byte", () => post(second({ title: "x".repeat(16_385) })), "limit of 16 KiB"],
    ["a time 25 hours ahead", () => post(second({ occurredAt: tomorrow() })), "24 hours"],
  ])("a request with %s is refused", async (_, send, limit) => {
    expect(await send()).toMatchObject({
      status: expect.toBeOneOf([400, 413]),
      detail: expect.stringContaining(limit),
    });
  });

  test.each([
    ["/activity?limit=201", "at most 200"],
    ["/export?list=activity&limit=5001", "at most 5000"],
  ])("the page %s is refused", (path, limit) =>
    expect(workbench().client.request("GET", path)).rejects.toThrow(limit),
  );

  const entities = [..."abcdefghij"].map(
    (name, at, names) => `<!ENTITY ${name} "${`&${names[at + 1]};`.repeat(10)}">`,
  );

  test.each([
    ["huge.xml", "", "limit of 256 MiB"],
    [
      "entities.xml",
      `<!DOCTYPE t [${entities.join("")}]><testsuite name="&a;"/>`,
      "entities from a DTD are refused",
    ],
    ["deep.xml", "<testsuite>".repeat(1e6), "limit of 256"],
    ["deep.sarif", '{"runs":['.repeat(1e6), "limit of 32"],
  ])("the import of %s is refused", async (name, content, limit) => {
    const cwd = folderWith({ [name]: content });
    if (content === "") truncateSync(join(cwd, name), FILE_BYTES_MAX + 1);
    const result = await workbench().ewb(["import", name, "-p", "shop", "--goal", "unit"], { cwd, env });
    expect(result).toEqual({ status: 2, stdout: "", stderr: expect.stringContaining(limit) });
  });

  test("standard input of more than 256 MiB is refused", async () => {
    const input = " ".repeat(FILE_BYTES_MAX + 1);
    const result = await workbench().ewb(["import", "-", "-p", "shop"], { input, env });
    expect(result).toEqual({ status: 2, stdout: "", stderr: expect.stringContaining("limit of 256 MiB") });
  });

  test("of twelve wrong passwords at once, ten are tried", async () => {
    const signIn = serverActions().get("actions.ts signInAction")!;
    const guess = () => submit(workbench().url, signIn, { login: "admin", password: "a guess" });
    const replies = await Promise.all(Array.from({ length: 12 }, guess));
    expect(replies.filter(({ text }) => text.includes("Too many tries"))).toHaveLength(2);
  });
});

test("of a payload of 15 MiB, the head and the tail are kept", async () => {
  expect(await post(record({ payload: `head ${"x ".repeat(7.5 * MIB)} tail` }))).toMatchObject({
    accepted: 1,
  });
  const { client } = workbench();
  const [entry] = (await client.list("activity", { state: "attempt" })).items;
  const payload = await client.payload(entry.id);
  expect(payload.length).toBeLessThanOrEqual(PAYLOAD_BYTES_MAX);
  expect([payload.slice(0, 4), /cut/.test(payload), payload.slice(-4)]).toEqual(["head", true, "tail"]);
});

test.each(["eyJ", "password="])("a token of 7 MB after %s is stored masked", async (start) => {
  const token = `${start}${"a".repeat(7e6)}.bbbbbbbbbb.cccccccccc`;
  expect(await post(record({ payload: `head ${token} tail` }, start))).toMatchObject({ accepted: 1 });
  const { client } = workbench();
  const [entry] = (await client.list("activity", { state: "attempt" })).items;
  expect(await client.payload(entry.id)).toMatch(/^head .{1,40} tail$/);
});

test("YAML whose aliases would expand without bound is named, and left unread", async () => {
  const level = (n: number) => `a${n + 1}: &a${n + 1} [${Array(10).fill(`*a${n}`)}]\n`;
  const yaml = `a0: &a0 x\n${Array.from({ length: 12 }, (_, n) => level(n)).join("")}`;
  const cwd = folderWith({ ".agent/prompts/a/_progress.yaml": yaml });
  const { stderr } = await workbench().ewb(["import", ".", "-p", "shop", "--dry-run"], { cwd, env });
  expect(stderr).toMatch(/^partial: .*_progress.yaml: Excessive alias count/);
});
