import type { Database } from "@/db/database";
import type { Caller } from "@/server/access/caller";
import type { Role } from "@/server/contract/access";
import { sha256 } from "@/server/contract/ids";
import type { EvidenceInput } from "@/server/contract/records/record";
import type { ActionInput } from "@/server/contract/requests/action";
import { ActionRequest } from "@/server/contract/requests/action";
import { act } from "@/server/intake/actions/act";
import { loadTarget } from "@/server/intake/actions/targets";
import { liveView } from "@/server/ledger/clock";
import type { Micros } from "@/server/lib/time";

export const SAMPLE = "sample";

type Without<Each, Keys extends string> = Each extends unknown ? Omit<Each, Keys> : never;

/** The project and the time are filled in. */
export type SampleRecord = Without<EvidenceInput, "project" | "occurredAt">;

/** Something that happened, so long before the sample was made. */
export type Beat = { ago: Micros } & (
  | { records: SampleRecord[]; from?: Caller }
  | { run(db: Database): Promise<unknown> }
);

export function sampleCaller(name: string, role: Role, agent: string | null = null): Caller {
  return { kind: "token", id: `sample:${name}`, name, admin: false, roles: new Map([[SAMPLE, role]]), agent };
}

export const CI = sampleCaller("Sample CI", "verifier");
const OPERATOR = sampleCaller("Sample operator", "operator");

export function sampleCommit(name: string): string {
  return sha256(name).slice(0, 40);
}

/** Acts as an operator who has just looked at the subject. */
export async function operate(
  db: Database,
  action: Without<ActionInput, "requestId" | "expectedRevision">,
): Promise<void> {
  const request = ActionRequest.parse({
    ...action,
    requestId: `${action.action}:${action.subject}`,
    expectedRevision: 0,
  });
  const target = await loadTarget(await liveView(db), request);
  if (target) await act(db, OPERATOR, { ...request, expectedRevision: target.revision });
}
