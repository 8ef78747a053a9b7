import { sql } from "drizzle-orm";
import { respondToError } from "@/app/api/v1/problems";
import { sharedDatabase } from "@/db/database";

export const dynamic = "force-dynamic";

export async function GET(): Promise<Response> {
  try {
    await sharedDatabase().queries.execute(sql`select 1`);
    return Response.json({ status: "ok" });
  } catch (error) {
    return respondToError(error);
  }
}
