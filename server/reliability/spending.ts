import { type Micros, utcDay } from "@/server/evidence/time";

export function spendingId(project: string, time: Micros): string {
  return `${project}/${utcDay(time)}`;
}
