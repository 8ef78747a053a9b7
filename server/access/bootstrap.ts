import type { Database } from "@/db/database";
import { Problem } from "@/server/contract/problem";
import { systemCaller } from "./caller";
import { callerOfToken, createToken } from "./tokens";
import { createUser, listUsers } from "./users";

export { createSignInLink } from "./sign-in";

const SETUP = systemCaller("Setup");
export const LOCAL_TOKEN_NAME = "Local command line";
const FIRST_LOGIN = "admin";

/** The login of the earliest admin, who is made on the first start. */
export async function ensureOwner(db: Database): Promise<string> {
  const admins = (await listUsers(db, SETUP)).filter((user) => user.admin && !user.disabled);
  const [owner] = admins.toSorted((a, b) => a.createdAt - b.createdAt);
  if (owner) return owner.login;
  await createUser(db, SETUP, { login: FIRST_LOGIN, admin: true, roles: {} }).catch((error) => {
    // Another process that started at the same moment has made them.
    if (!(error instanceof Problem && error.code === "already_exists")) throw error;
  });
  return FIRST_LOGIN;
}

/** The command line's credential on the server's own machine: the previous one, while it is valid. */
export async function localToken(db: Database, previous?: string): Promise<string> {
  if (previous && (await callerOfToken(db, previous))?.admin) return previous;
  return (await createToken(db, SETUP, { name: LOCAL_TOKEN_NAME, role: "admin", projects: [] })).secret;
}
