import { expect, onTestFinished, test, vi } from "vitest";
import { tokens, users } from "@/db/schema/access";
import { DAY, MINUTE } from "@/server/lib/time";
import { useProjects } from "@/test/project";
import { freshId } from "@/test/records";
import { ensureOwner } from "./bootstrap";
import { may } from "./caller";
import { createProject } from "./projects";
import {
  callerOfSession,
  createSignInLink,
  type Session,
  signInWithLink,
  signInWithPassword,
} from "./sign-in";
import { callerOfToken, createToken, listTokens, revokeToken } from "./tokens";
import { changeUser, createUser } from "./users";

const newProject = useProjects();
const PASSWORD = "a long caf\u00e9 password";

async function withPerson(password?: string) {
  const shop = await newProject();
  const { db, key, callers } = shop;
  const login = freshId("person");
  await createUser(db, callers.admin, { login, password, admin: false, roles: { [key]: "operator" } });
  const link = async () => (await createSignInLink(db, login)).split("token=")[1]!;
  return { ...shop, login, link, session: (await signInWithLink(db, await link()))! };
}

test("each role has its rights, in its own projects alone", async () => {
  const { callers, key } = await newProject();
  const rights = (project: string) =>
    Object.values(callers).map((caller) =>
      (["read", "report", "verify", "act", "manage"] as const)
        .filter((right) => may(caller, right, project))
        .join(" "),
    );
  const all = "read report verify act manage";
  expect(rights(key)).toEqual(["read", "report", "read report verify", "read report verify act", all]);
  expect(rights("other")).toEqual(["", "", "", "", all]);
});

test("only an admin manages projects, tokens and people", async () => {
  const { db, callers, login, key, session } = await withPerson();
  const person = (await callerOfSession(db, session))!;
  const tries = await Promise.allSettled([
    createProject(db, person, { key: "new", classification: "internal", sample: false }),
    createToken(db, person, { name: "Mine", role: "viewer", projects: [key] }),
    listTokens(db, person),
    revokeToken(db, person, callers.agent.id),
    createUser(db, person, { login: "new", admin: false, roles: {} }),
    changeUser(db, person, login, { password: PASSWORD, admin: true }),
    changeUser(db, callers.operator, login, { password: PASSWORD }),
  ]);
  expect(tries).toMatchObject(Array(7).fill({ reason: { code: "forbidden" } }));
});

test("a token is kept only as its hash, and its revocation works at once and is audited", async () => {
  const shop = await newProject();
  const kept = JSON.stringify([await shop.db.queries.select().from(tokens), await shop.entries()]);
  expect(kept).not.toContain(shop.tokens.verifier);
  await revokeToken(shop.db, shop.callers.admin, shop.callers.verifier.id);
  expect(await callerOfToken(shop.db, shop.tokens.verifier)).toBeNull();
  expect((await shop.entries()).at(-1)?.body).toEqual({ summary: "Token “verifier” revoked" });
});

test.each([
  [32, true],
  [31, false],
  [0, false],
])("whether an EWB_ADMIN_TOKEN of %d characters is accepted", async (length, accepted) => {
  const { db } = await newProject();
  vi.stubEnv("EWB_ADMIN_TOKEN", "t".repeat(length));
  onTestFinished(() => void vi.unstubAllEnvs());
  expect((await callerOfToken(db, "t".repeat(length)))?.admin ?? false).toBe(accepted);
  expect(await callerOfToken(db, "u".repeat(32))).toBeNull();
});

test("a password signs in, however the login is cased and the accent composed", async () => {
  const { db, login, session } = await withPerson(PASSWORD);
  expect(await signInWithPassword(db, ` ${login.toUpperCase()}`, PASSWORD.normalize("NFD"))).toEqual(session);
  expect(await signInWithPassword(db, "nobody", PASSWORD)).toBeNull();
  expect(JSON.stringify(await db.queries.select().from(users))).not.toContain(PASSWORD);
});

test("ten failures a minute stop an account's sign-in, even when they are sent at once", async () => {
  const { db, login, pass, session } = await withPerson(PASSWORD);
  const guesses = await Promise.all(
    Array.from({ length: 12 }, () => signInWithPassword(db, login, "a wrong guess")),
  );
  expect(guesses.sort()).toEqual([...Array<Session | null>(10).fill(null), "throttled", "throttled"]);
  expect(await signInWithPassword(db, login, PASSWORD)).toBe("throttled");
  pass(2 * MINUTE);
  expect(await signInWithPassword(db, login, PASSWORD)).toEqual(session);
});

test("a link works once, and for a day", async () => {
  const { db, link, pass, session } = await withPerson();
  const [first, second] = [await link(), await link()];
  const uses = await Promise.all([signInWithLink(db, first), signInWithLink(db, first)]);
  expect(uses.filter(Boolean)).toEqual([session]);
  pass(DAY + MINUTE);
  expect(await signInWithLink(db, second)).toBeNull();
});

test("a session's rights are read on each request", async () => {
  const { db, callers, key, login, session } = await withPerson();
  await changeUser(db, callers.admin, login, { roles: { [key]: null } });
  expect((await callerOfSession(db, session))?.roles.size).toBe(0);
});

test.each([
  ["a new password", [{ password: PASSWORD }]],
  ["being disabled, even for a while,", [{ disabled: true }, { disabled: false }]],
])("%s ends a person's sessions and links", async (_, changes) => {
  const { db, callers, login, link, session } = await withPerson();
  const unused = await link();
  for (const change of changes) await changeUser(db, callers.admin, login, change);
  expect([await callerOfSession(db, session), await signInWithLink(db, unused)]).toEqual([null, null]);
});

test("two first starts make one admin, and the last admin stays one", async () => {
  const { db, callers } = await newProject();
  expect(await Promise.all([ensureOwner(db), ensureOwner(db)])).toEqual(["admin", "admin"]);
  for (const change of [{ admin: false }, { disabled: true }])
    await expect(changeUser(db, callers.admin, "admin", change)).rejects.toThrow("leave no admin");
});
