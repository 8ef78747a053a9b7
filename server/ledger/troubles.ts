import type { Micros } from "@/server/lib/time";
import { formatMinute, MINUTE } from "@/server/lib/time";
import type { Clock } from "./clock";

/** What is wrong with the ledger itself. None of it can be a finding, which is an entry in that ledger. */
export type Trouble = { code: "cannot_record" | "clock_leapt" | "clock_behind"; detail: string | null };

export function listTroubles(head: Micros, { shown, believed }: Clock, cannotRecord: boolean): Trouble[] {
  const compared = (other: string, time: Micros): string =>
    `The clock says ${formatMinute(shown)}, and ${other} ${formatMinute(time)}.`;
  const troubles: (Trouble | false)[] = [
    cannotRecord && { code: "cannot_record", detail: null },
    shown !== believed && { code: "clock_leapt", detail: compared("the workbench's time is", believed) },
    head > believed + MINUTE && { code: "clock_behind", detail: compared("the last commit is dated", head) },
  ];
  return troubles.filter((trouble) => trouble !== false);
}
