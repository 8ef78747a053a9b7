import { redirect } from "next/navigation";
import type { NextRequest } from "next/server";
import { returnPath, signInPath } from "@/app/auth/address";
import { signIn } from "@/app/auth/config";
import { oidcSettings } from "@/server/access/oidc";

/** Reached by a link, because the content policy lets no form lead to another host. */
export async function GET(request: NextRequest): Promise<never> {
  const next = returnPath(request.nextUrl.searchParams.get("next"));
  if (!oidcSettings()) redirect(signInPath(next));
  return signIn("oidc", { redirectTo: next });
}
