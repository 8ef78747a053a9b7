import type { Database } from "@/db/database";
import { auditExport } from "@/server/audit/write";
import type { ExportQuery } from "@/server/contract/requests/maintenance";
import type { Authenticate } from "@/server/reporting/exports/access";
import { listExport } from "@/server/reporting/exports/export";
import type { Seen } from "@/server/reporting/snapshot";

export function exportResponse(
  db: Database,
  authenticate: Authenticate,
  query: ExportQuery & Seen,
): Promise<Response> {
  return (query.format === "audit" ? auditExport : listExport)(db, authenticate, query);
}
