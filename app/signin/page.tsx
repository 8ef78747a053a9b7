import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { returnPath } from "@/app/auth/address";
import { currentCaller } from "@/app/auth/caller";
import type { PageProps } from "@/app/workbench/request";
import { oidcSettings } from "@/server/access/oidc";
import { SignIn } from "./form";

const FAILURES = new Map([
  ["link", "That sign-in link has been used, or has expired. Sign in with a password, or get a new link."],
  ["unverified", "Your provider has not verified your e-mail address. Verify it there, then try again."],
  [
    "unvouched",
    "Your provider does not say whether your e-mail address is verified. An admin can trust its addresses with EWB_OIDC_TRUST_EMAIL.",
  ],
  ["nameless", "Your provider sent no e-mail address. Have one added to your account there, then try again."],
  ["stranger", "Your e-mail address has no access here. Ask an admin to add it under Settings, People."],
]);
const PROVIDER_FAILED =
  "Sign-in through your provider did not finish. Try again, or ask an admin to read the server's log.";

export default async function SignInPage({
  searchParams,
}: Pick<PageProps, "searchParams">): Promise<ReactNode> {
  const { next: wanted, error } = await searchParams;
  const next = returnPath(wanted);
  if (await currentCaller()) redirect(next);
  const failure = error
    ? { id: "failure", errors: [{ text: FAILURES.get(String(error)) ?? PROVIDER_FAILED }] }
    : null;
  return <SignIn next={next} provider={oidcSettings()?.name} failure={failure} />;
}
