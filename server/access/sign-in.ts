import { and, eq, gt, lt, type SQL, sql } from "drizzle-orm";
import type { Database } from "@/db/database";
import { signInLinks, signInTries, type User, users } from "@/db/schema/access";
import { Login } from "@/server/contract/access";
import { deriveId, sha256 } from "@/server/contract/ids";
import { invalid } from "@/server/contract/parse";
import { presentTime } from "@/server/ledger/clock";
import { commit } from "@/server/ledger/commit";
import { loadSecret, randomSecret } from "@/server/ledger/secrets";
import { DAY, MINUTE } from "@/server/lib/time";
import { INSTANCE } from "@/server/rules/entry";
import { auditAccess } from "./audit";
import { type Caller, requireAdmin } from "./caller";
import { passwordMatches } from "./passwords";
import { noSuchUser } from "./users";

const FAILURES_PER_MINUTE_MAX = 10;
const LINK_LIFE = DAY;

/** All that a session holds. Rights are read again on each request. */
export type Session = { id: string; epoch: number };

export function sessionSecret(db: Database): Promise<string> {
  return loadSecret(db, "session");
}

export async function callerOfSession(db: Database, session: Session): Promise<Caller | null> {
  const user = await activeUser(db, eq(users.id, session.id));
  if (user?.sessionEpoch !== session.epoch) return null;
  const roles = new Map(Object.entries(user.roles));
  return { kind: "person", id: user.id, name: user.login, admin: user.admin, roles, agent: null };
}

export async function signInWithPassword(
  db: Database,
  typed: string,
  password: string,
): Promise<Session | "throttled" | null> {
  const login = Login.safeParse(typed).data;
  if (!login) return null;
  if (!(await takeTry(db, login))) return "throttled";
  const user = await activeUser(db, eq(users.login, login));
  if (!(await passwordMatches(password, user?.passwordHash)) || !user) return null;
  await db.queries.delete(signInTries).where(eq(signInTries.login, login));
  return toSession(user);
}

export async function hasPassword(db: Database, caller: Caller): Promise<boolean> {
  return Boolean((await activeUser(db, eq(users.id, caller.id)))?.passwordHash);
}

/** A browser that was left signed in must not be enough to replace the password. */
export async function requireOwnPassword(db: Database, caller: Caller, password: string): Promise<void> {
  if (!(await hasPassword(db, caller))) return;
  const session = await signInWithPassword(db, caller.name, password);
  if (session === "throttled") throw invalid("Too many tries. Wait a minute, then try again", "current");
  if (!session) throw invalid("The current password is not right", "current");
}

/** For an address that the OIDC provider vouches for. An admin must have added the person. */
export async function signInWithEmail(db: Database, email: string): Promise<Session | null> {
  const login = Login.safeParse(email).data;
  const user = login && (await activeUser(db, eq(users.login, login)));
  return user ? toSession(user) : null;
}

/** The path of a link that signs the person in once. */
export async function createSignInLink(db: Database, login: string): Promise<string> {
  const user = await activeUser(db, eq(users.login, login));
  if (!user) throw noSuchUser(login);
  const token = randomSecret();
  const now = await presentTime(db);
  await db.queries.delete(signInLinks).where(lt(signInLinks.expiresAt, now));
  await db.queries
    .insert(signInLinks)
    .values({ hash: sha256(token), userId: user.id, expiresAt: now + LINK_LIFE });
  return `/signin/link?token=${token}`;
}

/** Whoever holds the link can act as that person, so it is handed out only once it is on record. */
export async function issueSignInLink(db: Database, caller: Caller, login: string): Promise<string> {
  requireAdmin(caller);
  const path = await createSignInLink(db, login);
  const summary = `Sign-in link made for ${login}`;
  await commit(db, (open) => auditAccess(open, caller, [INSTANCE], deriveId("usr", login), summary));
  return path;
}

/** Whom the link would sign in. Asking does not spend it. */
export async function loginOfLink(db: Database, token: string): Promise<string | null> {
  const [link] = await db.queries
    .select()
    .from(signInLinks)
    .where(await isLiveLink(db, token));
  const user = link && (await activeUser(db, eq(users.id, link.userId)));
  return user?.login ?? null;
}

export async function signInWithLink(db: Database, token: string): Promise<Session | null> {
  const [link] = await db.queries
    .delete(signInLinks)
    .where(await isLiveLink(db, token))
    .returning();
  const user = link && (await activeUser(db, eq(users.id, link.userId)));
  return user ? toSession(user) : null;
}

async function isLiveLink(db: Database, token: string): Promise<SQL | undefined> {
  return and(eq(signInLinks.hash, sha256(token)), gt(signInLinks.expiresAt, await presentTime(db)));
}

/** A try counts as failed from the start, so that guesses sent side by side are limited too. */
function takeTry(db: Database, login: string): Promise<boolean> {
  return db.queries.transaction(async (tx) => {
    await tx.execute(sql`lock table ${signInTries} in exclusive mode`);
    const at = await presentTime(db, tx);
    await tx.delete(signInTries).where(lt(signInTries.at, at - MINUTE));
    if ((await tx.$count(signInTries, eq(signInTries.login, login))) >= FAILURES_PER_MINUTE_MAX) return false;
    await tx.insert(signInTries).values({ login, at });
    return true;
  });
}

async function activeUser(db: Database, where: SQL): Promise<User | undefined> {
  const [user] = await db.queries
    .select()
    .from(users)
    .where(and(where, eq(users.disabled, false)));
  return user;
}

function toSession(user: User): Session {
  return { id: user.id, epoch: user.sessionEpoch };
}
