import { readdirSync, readFileSync } from "node:fs";
import { Readable } from "node:stream";
import { ne, sql } from "drizzle-orm";
import { beforeAll, describe, expect, test } from "vitest";
import type { Database } from "@/db/database";
import { projects, STATE_VERSION } from "@/db/schema/access";
import { systemCaller } from "@/server/access/caller";
import { signInWithPassword } from "@/server/access/sign-in";
import { verifyAudit } from "@/server/audit/verify";
import { RELEASE } from "@/server/contract/release";
import { SECOND } from "@/server/lib/time";
import { call } from "@/test/api";
import { useDatabase } from "@/test/database";
import { useProjects } from "@/test/project";
import { attempt, stamped } from "@/test/records";
import { PERSON, RELEASES, repliesTo, saveRelease, TOKEN } from "@/test/release";
import { examine } from "./doctor";
import { rebuildProject } from "./rebuild";
import { restore } from "./restore";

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
  let saved: { now: number; replies: object };
  let db: Database;

  // The upgrade as the manual has it, from the tables of that release.
  beforeAll(async () => {
    saved = JSON.parse(read("replies.json"));
    db = { ...database(), clock: () => saved.now };
    await db.queries.execute(sql`drop schema public, drizzle cascade`);
    await db.queries.execute(sql`create schema public`);
    await restore(db, Readable.from(linesOf("backup.ndjson"))).catch((cause) => {
      const advice = `Add a migration or, if ${release} is not released yet, save it anew with \`npm run fixtures\`.`;
      throw new Error(`The saved data no longer loads. ${advice}`, { cause });
    });
    if (await db.queries.$count(projects, ne(projects.stateVersion, STATE_VERSION)))
      await rebuildProject(db, ADMIN, "sample");
  });

  test("has whole chains, and the state that a fresh fold gives", async () => {
    expect(await failures()).toEqual([]);
  });

  test("gives the saved replies, before a rebuild and after it", async () => {
    const paths = Object.keys(saved.replies);
    expect(paths.length).toBeGreaterThan(30);
    const advice = `If the change is meant, edit replies.json or, before ${release} is released, \`npm run fixtures\``;
    expect(await repliesTo(db, paths), advice).toMatchObject(saved.replies);
    expect(await rebuildProject(db, ADMIN, "sample")).toMatchObject({ error: null });
    expect(await repliesTo(db, paths)).toMatchObject(saved.replies);
  });

  test("has an audit export that verifies, and that an export after more evidence extends", async () => {
    const lines = linesOf("audit.ndjson");
    const older = await verifyAudit(lines);
    const decisions = lines.filter((line) => JSON.parse(line).type === "autonomy.decided").length;
    expect([older.release, older.decisions + older.asRecorded.decisions]).toEqual([release, decisions]);

    saved.now += SECOND;
    const body = JSON.stringify(stamped([attempt("later", { critical: true })], "sample", saved.now));
    expect((await call(db, TOKEN, "/evidence", { method: "POST", body })).body.accepted).toBe(1);
    const newer = (await call(db, TOKEN, "/export?format=audit")).body.split("\n");
    // The saved export's key was not kept, so this one has another.
    const { publicKey } = JSON.parse(newer[0]);
    expect((await verifyAudit(newer, { older: { ...older, publicKey } })).decisions).toBeGreaterThan(
      older.decisions,
    );
  });

  test("has a password that still signs in", async () => {
    expect(await signInWithPassword(db, PERSON.login, PERSON.password)).toHaveProperty("id");
  });
});
