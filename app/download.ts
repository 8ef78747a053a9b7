import type { ReportFile } from "@/server/reporting/missions/report";

/** The name is always one of ours, so it needs no escaping. */
export function download({ name, type, text }: ReportFile): Response {
  return new Response(text, {
    headers: {
      "content-type": `${type}; charset=utf-8`,
      "content-disposition": `attachment; filename="${name}"`,
      "cache-control": "no-store",
    },
  });
}
