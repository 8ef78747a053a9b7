import { respondToError } from "@/app/api/v1/problems";
import { sharedDatabase } from "@/db/database";
import { requireRecording } from "@/server/reporting/status";

export const dynamic = "force-dynamic";

export async function GET(): Promise<Response> {
  try {
    await requireRecording(sharedDatabase());
    return Response.json({ status: "ok" });
  } catch (error) {
    return respondToError(error);
  }
}
