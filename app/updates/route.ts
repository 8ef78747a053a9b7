import type { NextRequest } from "next/server";
import { respondToError } from "@/app/api/v1/problems";
import { currentCaller } from "@/app/auth/caller";
import { sharedDatabase } from "@/db/database";
import { parseInput } from "@/server/contract/parse";
import { Problem } from "@/server/contract/problem";
import { givenParameters, UpdatesQuery } from "@/server/contract/requests/query";
import { micros } from "@/server/lib/time";
import { read } from "@/server/reporting/snapshot";
import { selectUpdates } from "@/server/reporting/updates";

/** What an open page asks, with its session. */
export async function GET(request: NextRequest): Promise<Response> {
  try {
    const caller = await currentCaller();
    if (!caller) throw new Problem("unauthenticated", "Sign in again.");
    const query = parseInput(UpdatesQuery, givenParameters(request.nextUrl.searchParams));
    const updates = await read(sharedDatabase(), caller, query, (snapshot) =>
      selectUpdates(snapshot, micros(query.since)),
    );
    return Response.json(updates, { headers: { "cache-control": "no-store" } });
  } catch (error) {
    return respondToError(error);
  }
}
