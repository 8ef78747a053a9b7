import { formatTime } from "@/server/lib/time";
import { attempt, COHORT, freshId, verification } from "@/test/records";
import { now } from "./history";

export const BATCH_RECORDS = 1000;
const COHORTS = 10;

export function repeated<Item>(count: number, make: (index: number) => Item): Item[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

/** Gives the JSON of so many records: an attempt or its verification, turn about, each with a time of its own. */
export function batchesOf(project: string): (count?: number) => string {
  const records = work(project);
  return (count = BATCH_RECORDS) => JSON.stringify(repeated(count, () => records.next().value));
}

function* work(project: string): Generator<object, never> {
  for (let made = 0; ; made++) {
    const [id, cohort] = [freshId("attempt-"), { model: `model-${made % COHORTS}` }];
    const stamp = { project, occurredAt: formatTime(now() - 1000 + (made % 1000)) };
    yield attempt(id, { ...stamp, cohort, title: `Change number ${made}` });
    yield verification(id, made % 7 === 0 ? "failed" : "passed", stamp);
  }
}

export function scanWith(highResults: number): object {
  const results = repeated(highResults, (index) => ({
    key: `r${index}`,
    severity: "high",
    rule: "unsafe",
    file: `src/${index}.ts`,
  }));
  return { type: "scan", id: freshId("s"), tool: "scanner", resource: COHORT.resource, results };
}
