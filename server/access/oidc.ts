import { Problem } from "@/server/contract/problem";

export type OidcSettings = { issuer: string; clientId: string; clientSecret: string; name: string };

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
  return { issuer, clientId, clientSecret, name: env.EWB_OIDC_NAME?.trim() || url.hostname };
}
