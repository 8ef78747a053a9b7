import { sql } from "drizzle-orm";
import { boolean, index, jsonb, pgTable, text } from "drizzle-orm/pg-core";
import { instant, key, type Row, VERSIONED, versionIndex } from "@/db/columns";
import type { ScanResult } from "@/server/contract/records/scan";

/** The scans that one tool makes of one resource. */
export const scanLines = pgTable("scan_lines", { ...VERSIONED, scannedAt: instant() }, (t) => [
  versionIndex("scan_lines", t),
]);

export const scanResults = pgTable(
  "scan_results",
  {
    ...VERSIONED,
    lineId: key().notNull(),
    tool: text().notNull(),
    resource: text(),
    result: jsonb().$type<ScanResult>().notNull(),
    open: boolean().notNull(),
    /** Every scan since the first has had this result. */
    baseline: boolean().notNull(),
    /** The scan that opened it. */
    entry: text().notNull(),
  },
  (t) => [
    versionIndex("scan_results", t),
    index("scan_results_open").on(t.lineId).where(sql`valid_to is null and open`),
  ],
);
export type Scanned = Row<typeof scanResults>;
