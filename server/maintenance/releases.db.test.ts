import { readdirSync, readFileSync } from "node:fs";
import { Readable } from "node:stream";
import { sql } from "drizzle-orm";
import { beforeAll, describe, expect, test } from "vitest";
import type { Database } from "@/db/database";
import { entries } from "@/db/schema/ledger";
import { systemCaller } from "@/server/access/caller";
import { signInWithPassword } from "@/server/access/sign-in";
import { signingKey } from "@/server/audit/key";
import { verifyAudit } from "@/server/audit/verify";
import { RELEASE } from "@/server/contract/release";
import { formatTime, SECOND } from "@/server/lib/time";
import { RULES } from "@/server/rules/versions";
import { call, type Json } from "@/test/api";
import { forge } from "@/test/audit";
import { useDatabase } from "@/test/database";
import { useProjects } from "@/test/project";
import { attempt, COHORT, stamped } from "@/test/records";
import { PERSON, RELEASES, repliesTo, saveRelease, TOKEN } from "@/test/release";
import { examine } from "./doctor";
import { rebuildProject } from "./rebuild";
import { restore } from "./restore";
import { upgradeProjects } from "./upgrade";

const ADMIN = systemCaller("Test");

// `npm run fixtures`
if (process.env.SAVE_RELEASE) {
  const newProject = useProjects();
  test("this release is saved", async () => saveRelease(await newProject("sample")));
}

describe.each([...new Set([...readdirSync(RELEASES), RELEASE])])("what release %s stored", (release) => {
  const database = useDatabase();
  const read = (name: string) => readFileSync(`${RELEASES}/${release}/${name}`, "utf8");
  const linesOf = (name: string) => read(name).trimEnd().split("\n");
  const failures = async () => (await examine(db, ADMIN)).filter(({ state }) => state === "failed");
  let saved: { now: number; replies: Json };
  let db: Database;

  const send = async (...records: object[]) => {
    saved.now += SECOND;
    return call(db, TOKEN, "/evidence", {
      method: "POST",
      body: JSON.stringify(stamped(records, "sample", saved.now)),
    });
  };
  const ask = async (model: string) => {
    const body = JSON.stringify({ project: "sample", cohort: { ...COHORT, model }, level: 1 });
    return call(db, TOKEN, "/admission", { method: "POST", body });
  };

  // From the tables of that release. The tests follow one another.
  beforeAll(async () => {
    saved = JSON.parse(read("replies.json"));
    db = { ...database(), clock: () => saved.now };
    await db.queries.execute(sql`drop schema public, drizzle cascade`);
    await db.queries.execute(sql`create schema public`);
    await restore(db, Readable.from(linesOf("backup.ndjson"))).catch((cause) => {
      const advice = `Add a migration or, if ${release} is not released yet, save it anew with \`npm run fixtures\`.`;
      throw new Error(`The saved data no longer loads. ${advice}`, { cause });
    });
  });

  test("decides nothing until it is upgraded", async ({ skip }) => {
    skip(JSON.parse(linesOf("audit.ndjson")[0]!).entryVersion === RULES.version, "It has today's rules.");
    for (const { status, body } of [await ask("small"), await send(attempt("too early"))])
      expect([status, body.detail]).toEqual([503, expect.stringContaining("Restart the workbench")]);
    saved.now -= SECOND;
  });

  test("gives the saved replies from a fresh fold, with whole chains", async () => {
    const paths = Object.keys(saved.replies);
    expect(paths.length).toBeGreaterThan(30);
    expect(await rebuildProject(db, ADMIN, "sample")).toMatchObject({ error: null });
    const advice = `If the change is meant, edit replies.json or, before ${release} is released, \`npm run fixtures\``;
    expect(await repliesTo(db, paths), advice).toMatchObject(saved.replies);
    expect(await failures()).toEqual([]);
  });

  test("is upgraded once, and a link to an earlier instant shows what it showed", async () => {
    const links = Object.keys(saved.replies)
      .filter((path) => saved.replies[path].snapshot && !path.includes("at="))
      .map((path) => `${path}&at=${formatTime(saved.now)}`);
    saved.now += SECOND;
    const before = await repliesTo(db, links);
    expect(Object.keys(before).length).toBeGreaterThan(30);
    await Promise.all([upgradeProjects(db), upgradeProjects(db)]);
    await upgradeProjects(db);
    expect(await repliesTo(db, links)).toEqual(before);
    expect(
      await db.queries.$count(
        entries,
        sql`type = 'rules.adopted' and body->'version' = ${String(RULES.version)}::text::jsonb`,
      ),
    ).toBe(1);
    expect(await failures()).toEqual([]);
  });

  test("keeps its revoke, and revokes for a new critical event", async () => {
    const isRevoked = async (model: string) =>
      (await ask(model)).body.reasons.some(({ code }: Json) => code === "revoked");
    expect([await isRevoked("large"), await isRevoked("small")]).toEqual([true, false]);
    expect((await send(attempt("later", { critical: true }))).body.accepted).toBe(1);
    expect([await isRevoked("large"), await isRevoked("small")]).toEqual([true, true]);
  });

  test("has an audit export whose every decision is checked, and that a new export extends", async () => {
    const lines = linesOf("audit.ndjson");
    const older = await verifyAudit(lines);
    const decisions = lines.filter((line) => JSON.parse(line).type === "autonomy.decided").length;
    expect([older.release, older.decisions]).toEqual([release, decisions]);

    const newer: string = (await call(db, TOKEN, "/export?format=audit")).body;
    // The saved export's key was not kept, so this one has another.
    const { publicKey } = JSON.parse(newer.split("\n")[0]!);
    expect(
      (await verifyAudit(newer.split("\n"), { older: { ...older, publicKey } })).decisions,
    ).toBeGreaterThan(decisions);

    const pardon = (all: Json[]) =>
      Object.assign(all.find(({ body }) => body?.kind === "revoke").body, { level: 1 });
    for (const text of [read("audit.ndjson"), newer])
      await expect(
        verifyAudit((await forge(text, pardon, await signingKey(db))).split("\n")),
      ).rejects.toThrow(/has level 1, but the entries give 0/);
  });

  test("has a password that still signs in", async () => {
    expect(await signInWithPassword(db, PERSON.login, PERSON.password)).toHaveProperty("id");
  });
});
