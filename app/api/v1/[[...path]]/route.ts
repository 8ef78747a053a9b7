import { handle } from "@/app/api/v1/handle";
import { sharedDatabase } from "@/db/database";

export const dynamic = "force-dynamic";

function serve(request: Request): Promise<Response> {
  return handle(sharedDatabase(), request);
}

export { serve as DELETE, serve as GET, serve as PATCH, serve as POST, serve as PUT };
