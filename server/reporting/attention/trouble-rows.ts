import type { Severity } from "@/server/contract/fields";
import type { Trouble } from "@/server/ledger/troubles";
import type { Snapshot } from "@/server/reporting/snapshot";
import type { AttentionRow } from "./row";
import { noticeRow } from "./row";

const ROWS: Record<Trouble["code"], { title: string; severity: Severity }> = {
  cannot_record: { title: "Evidence cannot be recorded", severity: "critical" },
  clock_behind: { title: "The database's clock is behind the ledger", severity: "high" },
  clock_leapt: { title: "The database's clock has leapt", severity: "high" },
};

/** One row for each trouble, under the first project shown, since it is every project's. */
export function troubleRows({ troubles, projects: [project], asOf }: Snapshot): AttentionRow[] {
  if (!project) return [];
  return troubles.map(({ code, detail }) =>
    noticeRow({
      ...ROWS[code],
      project,
      code,
      section: "decision",
      status: "unavailable",
      detail,
      time: asOf,
    }),
  );
}
