import { headers } from "next/headers";
import NextAuth, { CredentialsSignin, type NextAuthConfig } from "next-auth";
import type { Provider } from "next-auth/providers";
import Credentials from "next-auth/providers/credentials";
import { sharedDatabase } from "@/db/database";
import { doubtAboutEmail, type OidcSettings, oidcSettings } from "@/server/access/oidc";
import {
  type Session,
  sessionSecret,
  signInWithEmail,
  signInWithLink,
  signInWithPassword,
} from "@/server/access/sign-in";
import { sha256 } from "@/server/contract/ids";
import { readOrigin, signInPath } from "./address";

const SESSION_SECONDS = 14 * 24 * 60 * 60;

export class Throttled extends CredentialsSignin {}

const password = Credentials({
  id: "password",
  authorize: async (typed) => {
    const session = await signInWithPassword(sharedDatabase(), String(typed.login), String(typed.password));
    if (session === "throttled") throw new Throttled();
    return session;
  },
});

const link = Credentials({
  id: "link",
  authorize: ({ token }) => signInWithLink(sharedDatabase(), String(token)),
});

function oidc({ trustsEmail: _, ...settings }: OidcSettings): Provider {
  // A provider need not put the address in its ID token, but must give it at its user-info endpoint.
  return { ...settings, id: "oidc", type: "oidc", idToken: false, checks: ["pkce", "state", "nonce"] };
}

/** Ports share their cookies, so each workbench names its own after its secret. */
export async function cookieSettings(): Promise<{ secret: string; secure: boolean; prefix: string }> {
  const secure = readOrigin(await headers()).protocol === "https:";
  const secret = await sessionSecret(sharedDatabase());
  return { secret, secure, prefix: `${secure ? "__Host-" : ""}ewb-${sha256(secret).slice(0, 8)}` };
}

async function configure(): Promise<NextAuthConfig> {
  const { secret, secure, prefix } = await cookieSettings();
  const provider = oidcSettings();
  return {
    secret,
    trustHost: true,
    useSecureCookies: secure,
    session: { strategy: "jwt", maxAge: SESSION_SECONDS },
    cookies: {
      sessionToken: { name: `${prefix}.session` },
      callbackUrl: { name: `${prefix}.next` },
      csrfToken: { name: `${prefix}.csrf` },
      pkceCodeVerifier: { name: `${prefix}.pkce` },
      state: { name: `${prefix}.state` },
      nonce: { name: `${prefix}.nonce` },
    },
    pages: { signIn: "/signin", error: "/signin" },
    providers: provider ? [password, link, oidc(provider)] : [password, link],
    logger: { error: logFault },
    callbacks: {
      signIn: async ({ profile, account }) => {
        if (!profile) return true;
        const doubt = doubtAboutEmail(provider?.trustsEmail ?? false, profile, readClaims(account?.id_token));
        if (doubt) return signInPath("/", doubt);
        return (await signInWithEmail(sharedDatabase(), String(profile.email)))
          ? true
          : signInPath("/", "stranger");
      },
      jwt: async ({ user, profile }) => {
        const session = profile
          ? await signInWithEmail(sharedDatabase(), String(profile.email))
          : (user as Session);
        return session && { id: session.id, epoch: session.epoch };
      },
    },
  };
}

/** Of an ID token that next-auth has already checked. */
function readClaims(idToken = ""): Record<string, unknown> {
  const [, claims] = idToken.split(".");
  return claims ? JSON.parse(Buffer.from(claims, "base64url").toString()) : {};
}

function logFault(error: Error): void {
  if (error instanceof CredentialsSignin) return;
  const cause = (error.cause as { err?: Error } | undefined)?.err ?? error;
  console.error(`Sign-in failed: ${cause.message}`);
}

export const { handlers, signIn, signOut } = NextAuth(configure);
