import { formatTime, type Micros } from "@/server/lib/time";
import { read, type Snapshot } from "@/server/reporting/snapshot";
import type { TestProject } from "./project";

/** Runs a selector as a viewer of this project alone, now or at a past instant. */
export function asViewer<Result>(
  { db, callers }: TestProject,
  select: (snapshot: Snapshot) => Promise<Result>,
  at?: Micros,
) {
  return read(db, callers.viewer, { at: at ? formatTime(at) : undefined }, select);
}
