import { isDeepStrictEqual } from "node:util";
import { distinct } from "@/server/lib/collections";

/** The first thing in an audit export that is not as it should be. */
export class Discrepancy extends Error {}

/** Names the first field in which a claim differs from what the entries give. */
export function expectSame(what: string, claimed: unknown, computed: unknown, path: string[] = []): void {
  if (isDeepStrictEqual(claimed, computed)) return;
  if (isRecord(claimed) && isRecord(computed)) {
    for (const name of distinct([...Object.keys(computed), ...Object.keys(claimed)]))
      expectSame(what, claimed[name], computed[name], [...path, name]);
    return;
  }
  const spelled = (value: unknown): string => JSON.stringify(value)?.slice(0, 200) ?? "nothing";
  throw new Discrepancy(
    `${what} has ${path.join(".")} ${spelled(claimed)}, but the entries give ${spelled(computed)}.`,
  );
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
