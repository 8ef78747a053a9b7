import { Problem } from "@/server/contract/problem";
import { distinct } from "@/server/lib/collections";

export type OidcSettings = {
  issuer: string;
  clientId: string;
  clientSecret: string;
  name: string;
  trustsEmail: boolean;
};

type Claims = Record<string, unknown>;

const REQUIRED = ["EWB_OIDC_ISSUER", "EWB_OIDC_CLIENT_ID", "EWB_OIDC_CLIENT_SECRET"] as const;
const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];

/** Null when no provider is set up. Half a set-up is refused, since nobody would see why it does nothing. */
export function oidcSettings(env: Record<string, string | undefined> = process.env): OidcSettings | null {
  const values = REQUIRED.map((name) => env[name]?.trim());
  const [issuer, clientId, clientSecret] = values;
  if (!values.some(Boolean)) return null;
  if (!issuer || !clientId || !clientSecret) {
    const missing = REQUIRED.filter((_, index) => !values[index]);
    throw new Problem("invalid_input", `Sign-in through OIDC also needs ${missing.join(" and ")}.`);
  }
  const url = URL.canParse(issuer) ? new URL(issuer) : null;
  if (url?.protocol !== "https:" && !(url?.protocol === "http:" && LOOPBACK.includes(url.hostname))) {
    throw new Problem(
      "invalid_input",
      "EWB_OIDC_ISSUER must be an https address, or an http one on loopback.",
    );
  }
  const trust = env.EWB_OIDC_TRUST_EMAIL?.trim().toLowerCase() || "false";
  if (trust !== "true" && trust !== "false")
    throw new Problem("invalid_input", "EWB_OIDC_TRUST_EMAIL must be true or false.");
  const name = env.EWB_OIDC_NAME?.trim() || url.hostname;
  return { issuer, clientId, clientSecret, name, trustsEmail: trust === "true" };
}

/** Why the provider's address may not sign anybody in. Trust fills a silence, and never overrules a no. */
export function doubtAboutEmail(
  trustsEmail: boolean,
  userInfo: Claims,
  idToken: Claims,
): "nameless" | "unverified" | "unvouched" | null {
  if (!userInfo.email) return "nameless";
  if (String(userInfo.email_verified) === "true") return null;
  // Entra ID's optional `xms_edov` says whether the owner of the address's domain is verified.
  const verdicts = distinct([userInfo.email_verified, idToken.email_verified, idToken.xms_edov]);
  if (verdicts.some((verdict) => String(verdict) !== "true")) return "unverified";
  return trustsEmail ? null : "unvouched";
}
