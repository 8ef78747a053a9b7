import type { Block } from "@/server/contract/records/mission/document";
import type { Signal, Tally } from "@/server/contract/records/mission/state";
import { section, table } from "@/server/reporting/blocks";
import type { Comparison } from "@/server/rules/missions/claims";
import type { Mission } from "@/server/rules/missions/mission";

/** What a report is computed from. `series` includes the mission itself. */
export type Basis = {
  mission: Mission;
  series: Tally[];
  signals: Signal[];
  asOf: string;
  since: string | null;
  until: string | null;
};

/** A report's values, and the same values laid out for reading. */
export type Report<Values> = { values: Values; blocks: Block[] };

export function words(code: string): string {
  return code.replaceAll("_", " ");
}

export function percent(fraction: number | null): string {
  if (fraction === null) return "N/A";
  // Only all is 100%, and only none is 0%.
  const tenths = Math.round(fraction * 1000);
  return `${(fraction > 0 && fraction < 1 ? Math.min(999, Math.max(1, tenths)) : tenths) / 10}%`;
}

export function when(time: string | null): string {
  return time ? `${time.slice(0, 10)} ${time.slice(11, 19)} UTC` : "unknown";
}

export function counted(counts: Record<string, number>): string {
  return (
    Object.entries(counts)
      .map(([name, count]) => `${count} ${words(name)}`)
      .join(", ") || "none"
  );
}

export function claimBlocks(claims: Comparison[]): Block[] {
  const rows = claims.map(({ source, name, claimed, computed, agrees }) => [
    name,
    claimed,
    computed,
    agrees === null ? "not compared" : agrees ? "agrees" : "DIFFERS",
    source.split("/").at(-1),
  ]);
  return section(
    "What the tool claimed",
    table(["Value", "Claimed", "Computed", "Result", "Claimed in"], rows),
  );
}
