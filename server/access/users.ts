import { and, eq } from "drizzle-orm";
import type { Database } from "@/db/database";
import { signInLinks, type User, users } from "@/db/schema/access";
import type { NewUser, PersonRole, UserChange } from "@/server/contract/access";
import { deriveId } from "@/server/contract/ids";
import { Problem } from "@/server/contract/problem";
import { type Commit, commit } from "@/server/ledger/commit";
import { INSTANCE } from "@/server/rules/entry";
import { auditAccess } from "./audit";
import { type Caller, requireAdmin } from "./caller";
import { hashPassword } from "./passwords";
import { requireProjects } from "./projects";

export async function listUsers(db: Database, caller: Caller): Promise<User[]> {
  requireAdmin(caller);
  return db.queries.select().from(users).orderBy(users.login);
}

export async function createUser(db: Database, caller: Caller, input: NewUser): Promise<User> {
  requireAdmin(caller);
  const { login, admin } = input;
  const passwordHash = input.password ? await hashPassword(input.password) : null;
  return commit(db, async (open) => {
    const [user] = await open.tx
      .insert(users)
      .values({
        id: deriveId("usr", login),
        login,
        admin,
        passwordHash,
        roles: {},
        createdAt: open.watermark,
      })
      .onConflictDoNothing()
      .returning();
    if (!user)
      throw new Problem("already_exists", `The login "${login}" exists already.`, { field: "login" });
    await auditAccess(open, caller, [INSTANCE], user.id, `${login} added${admin ? ", as an admin" : ""}`);
    return save(open, { ...user, roles: await changeRoles(open, caller, user, input.roles) });
  });
}

/** An admin changes anything; a person changes their own password. */
export async function changeUser(
  db: Database,
  caller: Caller,
  login: string,
  change: UserChange,
): Promise<User> {
  const { password, roles = {}, ...flags } = change;
  const ownPassword = caller.id === deriveId("usr", login) && Object.keys(change).join() === "password";
  if (!ownPassword) requireAdmin(caller);
  const passwordHash = password ? await hashPassword(password) : undefined;
  return commit(db, async (open) => {
    const [before] = await open.tx.select().from(users).where(eq(users.login, login));
    if (!before) throw noSuchUser(login);
    const after: User = {
      ...before,
      admin: flags.admin ?? before.admin,
      disabled: flags.disabled ?? before.disabled,
      passwordHash: passwordHash ?? before.passwordHash,
      sessionEpoch: before.sessionEpoch + (passwordHash || flags.disabled ? 1 : 0),
      roles: await changeRoles(open, caller, before, roles),
    };
    // A person with no role anywhere still signs their own entry.
    const signer = { ...caller, roles: new Map([[INSTANCE, "viewer" as const]]) };
    for (const summary of describeChange(before, after))
      await auditAccess(open, signer, [INSTANCE], after.id, summary);
    if (after.sessionEpoch > before.sessionEpoch)
      await open.tx.delete(signInLinks).where(eq(signInLinks.userId, after.id));
    await save(open, after);
    if (before.admin) await requireAnAdmin(open);
    return after;
  });
}

export function noSuchUser(login: string): Problem {
  return new Problem("not_found", `Nobody has the login "${login}".`, { field: "login" });
}

async function changeRoles(
  open: Commit,
  caller: Caller,
  user: User,
  wanted: Record<string, PersonRole | null>,
): Promise<Record<string, PersonRole>> {
  await requireProjects(open.tx, caller, Object.keys(wanted));
  const roles = new Map(Object.entries(user.roles));
  for (const [project, role] of Object.entries(wanted)) {
    if ((roles.get(project) ?? null) === role) continue;
    if (role) roles.set(project, role);
    else roles.delete(project);
    const summary = role ? `${user.login} given the ${role} role` : `${user.login} no longer has a role`;
    await auditAccess(open, caller, [project], user.id, summary);
  }
  return Object.fromEntries(roles);
}

function describeChange(before: User, after: User): string[] {
  return [
    after.admin !== before.admin && (after.admin ? "made an admin" : "is no longer an admin"),
    after.disabled !== before.disabled && (after.disabled ? "disabled" : "enabled"),
    after.passwordHash !== before.passwordHash && "has a new password",
  ].flatMap((change) => (change ? [`${after.login} ${change}`] : []));
}

async function save(open: Commit, user: User): Promise<User> {
  await open.tx.update(users).set(user).where(eq(users.id, user.id));
  return user;
}

async function requireAnAdmin(open: Commit): Promise<void> {
  const admins = await open.tx.$count(users, and(eq(users.admin, true), eq(users.disabled, false)));
  if (admins === 0)
    throw new Problem("invalid_input", "This would leave no admin. Make somebody else one first.");
}
