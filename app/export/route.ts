import { redirect } from "next/navigation";
import { respondToError } from "@/app/api/v1/problems";
import { signInPath } from "@/app/auth/address";
import { sessionCaller } from "@/app/auth/caller";
import { exportResponse } from "@/app/export/respond";
import { sharedDatabase } from "@/db/database";
import type { Caller } from "@/server/access/caller";
import { parseInput } from "@/server/contract/parse";
import { Problem } from "@/server/contract/problem";
import { ExportQuery } from "@/server/contract/requests/maintenance";
import { givenParameters } from "@/server/contract/requests/query";

export const dynamic = "force-dynamic";

/** The API's export for a person who is signed in, always as one whole file. */
export async function GET(request: Request): Promise<Response> {
  const { pathname, search, searchParams } = new URL(request.url);
  const current = await sessionCaller();
  if (!(await current())) redirect(signInPath(pathname + search));
  const authenticate = async (): Promise<Caller> =>
    (await current()) ?? Promise.reject(new Problem("unauthenticated", "You have been signed out."));
  try {
    const query = parseInput(ExportQuery, givenParameters(searchParams));
    return await exportResponse(sharedDatabase(), authenticate, {
      ...query,
      all: true,
      seenAsPresent: searchParams.has("present"),
    });
  } catch (error) {
    return respondToError(error);
  }
}
