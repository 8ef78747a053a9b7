import { type Micros, utcDay } from "@/server/lib/time";
import type { Try } from "./outcome";

export function spendingId(project: string, time: Micros): string {
  return `${project}/${utcDay(time)}`;
}

export function costOf(attempt: Try | undefined): number {
  return (attempt && !attempt.retracted && attempt.report.costUsd) || 0;
}
