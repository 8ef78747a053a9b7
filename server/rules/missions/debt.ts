import { severityRank } from "@/server/contract/fields";
import type { Part } from "@/server/contract/records/mission";
import type { Debt } from "@/server/contract/records/mission/state";
import { sortBy } from "@/server/lib/collections";
import { countBy, type Mission, naturalSortKey, ratio } from "./mission";

export type Gaps = Pick<
  Part<"gaps">,
  "key" | "delivered" | "partial" | "missing" | "cut" | "added" | "followups"
> & {
  closureRatio: number | null;
};

export function gravestFirst(items: Part<"debt">[]): Part<"debt">[] {
  return sortBy(items, ({ severity, key }) => [
    severity ? severityRank(severity) : Infinity,
    naturalSortKey(key),
  ]);
}

/** Counted from the items. Null without a register, which is not the same as an empty one. */
export function summarizeDebt(mission: Mission): Debt | null {
  if (mission.debt.length === 0 && !mission.head?.tracks?.includes("debt")) return null;
  const items = gravestFirst(mission.debt);
  const open = items.filter(({ status }) => status === "open");
  return {
    total: items.length,
    open: open.length,
    bySeverity: countBy(items, ({ severity }) => severity ?? "unspecified"),
    openBySeverity: countBy(open, ({ severity }) => severity ?? "unspecified"),
    byKind: countBy(items, ({ kind }) => kind ?? "unspecified"),
    byStatus: countBy(items, ({ status }) => status),
  };
}

export function summarizeGaps(mission: Mission): Gaps | null {
  const newest = mission.gaps.at(-1);
  if (!newest) return null;
  const { key, delivered, partial, missing, cut, added, followups } = newest;
  const closureRatio = ratio(delivered.length, delivered.length + partial.length + missing.length);
  return { key, delivered, partial, missing, cut, added, followups, closureRatio };
}
