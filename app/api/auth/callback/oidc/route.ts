import type { NextRequest } from "next/server";
import { readOrigin } from "@/app/auth/address";
import { handlers } from "@/app/auth/config";

/** The only route of next-auth's that is open. The provider must be told the address that the browser used. */
export function GET({ nextUrl, headers }: NextRequest): Promise<Response> {
  const url = new URL(nextUrl.pathname + nextUrl.search, readOrigin(headers));
  // A NextRequest would turn 127.0.0.1 into localhost again.
  return handlers.GET(Object.assign(new Request(url, { headers }), { nextUrl: url }) as NextRequest);
}
