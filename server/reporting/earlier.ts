import type { Micros } from "@/server/lib/time";
import type { Snapshot } from "./snapshot";

/** The same transaction and the same projects, at an instant before. It never sees past the snapshot. */
export function earlier(snapshot: Snapshot, at: Micros): Snapshot {
  return {
    ...snapshot,
    watermark: Math.min(at, snapshot.watermark),
    asOf: at,
    historical: true,
    troubles: [],
  };
}
