import { redirect } from "next/navigation";
import type { NextRequest } from "next/server";
import { returnPath, signInPath } from "@/app/auth/address";
import { currentCaller } from "@/app/auth/caller";
import { signInWith } from "@/app/auth/credentials";

export async function GET({ nextUrl: { searchParams } }: NextRequest): Promise<never> {
  const next = searchParams.get("next");
  const outcome = await signInWith({ token: searchParams.get("token") ?? "" });
  redirect(outcome === "signed_in" || (await currentCaller()) ? returnPath(next) : signInPath(next, "link"));
}

/** Next would answer with GET, and a link checker would use the link up. */
export function HEAD(): Response {
  return new Response();
}
