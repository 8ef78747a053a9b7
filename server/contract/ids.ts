import { hash } from "node:crypto";
import { configure } from "safe-stable-stringify";
import { DIMENSIONS, type Dimensions } from "./records/attempt";

const canonical = configure({ strict: true });

export function sha256(data: string | Uint8Array): string {
  return hash("sha256", data);
}

/** SHA-256 over canonical JSON (RFC 8785). */
export function digest(value: unknown): string {
  return sha256(canonical(value) ?? "");
}

/** The same, where a field that is null and one that is left out say the same. */
export function digestWithoutNulls(value: object): string {
  return sha256(canonical(value, (_, field) => field ?? undefined) ?? "");
}

/** An opaque id that follows from what it names, so the same thing always has the same id. */
export function deriveId(prefix: string, ...parts: (string | number | null)[]): string {
  return `${prefix}_${sha256(JSON.stringify([prefix, ...parts])).slice(0, 24)}`;
}

export const ids = {
  /** Where several agents have used one key, each attempt has a number, from 1. */
  attempt: (project: string, key: string, number = 1): string =>
    deriveId("att", project, key, ...(number > 1 ? [number] : [])),
  attemptEntry: (project: string, key: string, number = 1): string =>
    deriveId("ent", project, "attempt", key, number > 1 ? number : null),
  cohort: (project: string, cohort: Dimensions): string =>
    deriveId("coh", project, ...DIMENSIONS.map((name) => cohort[name])),
  outcome: (cohortId: string, workItem: string): string => deriveId("out", cohortId, workItem),
  goal: (project: string, key: string): string => deriveId("gol", project, key),
  mission: (project: string, key: string): string => deriveId("mis", project, key),
  scan: (project: string, of: { resource?: string | null; tool: string; category?: string | null }): string =>
    deriveId("scn", project, of.resource ?? null, of.tool, of.category ?? null),
  series: (project: string, name: string | null): string => deriveId("ser", project, name),
  audit: (callerId: string, requestId: string): string => deriveId("ent", "action", callerId, requestId),
  source: (project: string, name: string): string => deriveId("src", project, name),
};
