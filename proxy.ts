import { type NextRequest, NextResponse } from "next/server";
import { PATH_HEADER, readOrigin } from "@/app/auth/address";

// Next would hold the API's request bodies in memory for a proxy. next.config.mjs has the headers for all paths.
export const config = { matcher: "/((?!api/|_next/static/).*)" };

export function proxy(request: NextRequest): NextResponse {
  const policy = contentPolicy(btoa(crypto.randomUUID()));
  const origin = readOrigin(request.headers);
  const headers = new Headers(request.headers);
  // Next finds the nonce for its own scripts here.
  headers.set("content-security-policy", policy);
  headers.set(PATH_HEADER, request.nextUrl.pathname + request.nextUrl.search);
  // A chain of proxies makes lists of these, which next-auth cannot read.
  headers.set("x-forwarded-host", origin.host);
  headers.set("x-forwarded-proto", origin.protocol.slice(0, -1));

  const response = NextResponse.next({ request: { headers } });
  response.headers.set("content-security-policy", policy);
  if (origin.protocol === "https:") response.headers.set("strict-transport-security", "max-age=31536000");
  return response;
}

function contentPolicy(nonce: string): string {
  // React's debugging and Next's overlay need more, in `npm run dev` alone.
  const dev = process.env.NODE_ENV === "development";
  return [
    "default-src 'self'",
    `script-src 'nonce-${nonce}' 'strict-dynamic'${dev ? " 'unsafe-eval'" : ""}`,
    `style-src 'self' ${dev ? "'unsafe-inline'" : `'nonce-${nonce}'`}`,
    "img-src 'self' data:",
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
  ].join("; ");
}
