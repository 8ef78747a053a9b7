import { TASK_STATUSES } from "@/server/contract/records/mission/work";
import type { MissionItem } from "@/server/contract/replies/missions";
import { capitalised, percent, words } from "@/server/contract/wording";

function counted(counts: Record<string, number>, order: readonly string[]): string {
  return order.flatMap((name) => (counts[name] ? `${counts[name]} ${words(name)}` : [])).join(", ");
}

export function taskWords({ total, byStatus }: MissionItem["tasks"]): { done: string; rest: string } {
  const done = total === 0 ? "None recorded" : `${byStatus.completed ?? 0} of ${total} completed`;
  return {
    done,
    rest: counted(
      byStatus,
      TASK_STATUSES.filter((status) => status !== "completed"),
    ),
  };
}

export function sentenceCase(code: string): string {
  return capitalised(words(code));
}

export function claimWords(name: string, value: string | number | boolean | null): string {
  if (value === null) return "Unknown";
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (typeof value === "number") return name === "integrity" ? percent(value) : String(value);
  return name === "covers_until" ? `${value.slice(0, 16).replace("T", " ")} UTC` : sentenceCase(value);
}
