import { processWide } from "@/db/process-wide";

export const DURATION_BOUNDS_SECONDS = [0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10];

type Labels = { area: "api" | "page"; method: string; status: number };
type Counted = { labels: Labels; within: number[]; count: number; seconds: number };

export function requestCounts(): Map<string, Counted> {
  return processWide("traffic", () => new Map());
}

export function countRequest(labels: Labels, seconds: number): void {
  const key = Object.values(labels).join();
  const before = requestCounts().get(key);
  requestCounts().set(key, {
    labels,
    within: DURATION_BOUNDS_SECONDS.map(
      (bound, index) => (before?.within[index] ?? 0) + Number(seconds <= bound),
    ),
    count: (before?.count ?? 0) + 1,
    seconds: (before?.seconds ?? 0) + seconds,
  });
}
