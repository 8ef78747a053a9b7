import { cookies, headers } from "next/headers";
import { redirect } from "next/navigation";
import { getToken } from "next-auth/jwt";
import { cache } from "react";
import { sharedDatabase } from "@/db/database";
import type { Caller } from "@/server/access/caller";
import { callerOfSession } from "@/server/access/sign-in";
import { noteVisit } from "@/server/access/visits";
import { PATH_HEADER, signInPath } from "./address";
import { cookieSettings } from "./config";

/** Reads the cookie now, and gives a way to read its person's rights at any later moment. */
export async function sessionCaller(): Promise<() => Promise<Caller | null>> {
  const { secret, prefix } = await cookieSettings();
  // Not from the request's header: an action that has just signed somebody in has changed the cookies.
  const req = { headers: { cookie: (await cookies()).toString() } };
  const { id, epoch } = (await getToken({ req, secret, cookieName: `${prefix}.session` })) ?? {};
  return async () =>
    typeof id === "string" && typeof epoch === "number"
      ? callerOfSession(sharedDatabase(), { id, epoch })
      : null;
}

/** The person who is signed in, with the rights that they have at this moment. */
export const currentCaller = cache(async (): Promise<Caller | null> => (await sessionCaller())());

/** For pages and server actions. Signed out, it goes to sign-in, which comes back to the same link. */
export async function requireCaller(): Promise<Caller> {
  const caller = (await currentCaller()) ?? redirect(signInPath((await headers()).get(PATH_HEADER)));
  await noteVisit(sharedDatabase(), caller);
  return caller;
}
