import type { NextRequest } from "next/server";
import * as z from "zod";
import { respondToError } from "@/app/api/v1/problems";
import { currentCaller } from "@/app/auth/caller";
import { sharedDatabase } from "@/db/database";
import { Name } from "@/server/contract/fields";
import { parseInput } from "@/server/contract/parse";
import { Problem } from "@/server/contract/problem";
import { REPORT_KINDS } from "@/server/contract/records/mission/lessons";
import { givenParameters, ReportQuery } from "@/server/contract/requests/query";
import { downloadText } from "@/server/reporting/exports/download";
import { selectDraft } from "@/server/reporting/missions/proposals";
import { reportFile, selectReport } from "@/server/reporting/missions/report";
import { read } from "@/server/reporting/snapshot";

const Download = ReportQuery.extend({ id: Name, kind: z.enum([...REPORT_KINDS, "draft"]) });

/** A mission's report or a proposal's draft, for a reader with a session. */
export async function GET(
  request: NextRequest,
  context: { params: Promise<{ id: string }> },
): Promise<Response> {
  try {
    const caller = await currentCaller();
    if (!caller) throw new Problem("unauthenticated", "Sign in again.");
    const query = parseInput(Download, {
      ...givenParameters(request.nextUrl.searchParams),
      ...(await context.params),
    });
    const { id, kind, format } = query;
    const file = await read(sharedDatabase(), caller, query, async (snapshot) =>
      kind === "draft"
        ? selectDraft(snapshot, id)
        : reportFile(kind, await selectReport(snapshot, id, kind, query), format),
    );
    return downloadText(file);
  } catch (error) {
    return respondToError(error);
  }
}
