import { join } from "node:path";
import type { Client } from "@/client/client";
import { ApiError } from "@/client/errors";
import type { EvidenceInput } from "@/server/contract/records/record";
import type { AdmissionReply } from "@/server/contract/replies/answers";
import { DEFAULT_CAPABILITY } from "@/server/integrations/agents/capability";
import type { Checkout } from "./checkout";
import { hashed, readState, writeState } from "./state";

export type AttemptInput = Extract<EvidenceInput, { type: "attempt" }>;
export type Cohort = AttemptInput["cohort"];

/** The options of `ewb run` and of the hook. The same ones give the same cohort. */
export const COHORT_OPTIONS = ["capability", "agent", "model", "harness", "config", "resource"] as const;
export type CohortOptions = Partial<Record<(typeof COHORT_OPTIONS)[number], string>>;

export type Admission = AdmissionReply & { level: number };

export function buildCohort(
  options: CohortOptions,
  known: { agent: string; model?: string | null },
  checkout: Checkout | null,
): Cohort {
  return {
    resource: options.resource ?? checkout?.resource,
    capability: options.capability ?? DEFAULT_CAPABILITY,
    agent: options.agent ?? known.agent,
    harness: options.harness,
    model: options.model ?? known.model,
    config: options.config,
  };
}

/** An agent may name its model only afterwards, so admission is asked for the one that it used here last. */
export function likelyCohort(cohort: Cohort, checkout: Checkout | null): Cohort {
  return cohort.model || !checkout ? cohort : { ...cohort, model: readState(modelPath(checkout, cohort)) };
}

export function noteModel(cohort: Cohort, checkout: Checkout | null): void {
  if (checkout) writeState(modelPath(checkout, cohort), cohort.model ?? null);
}

function modelPath({ stateFolder }: Checkout, { agent }: Cohort): string {
  return join(stateFolder, "models", `${hashed(agent)}.json`);
}

/** Without a level, asks for 2, or for 1 when that is the ceiling. */
export async function askAdmission(
  client: Client,
  project: string,
  cohort: Cohort,
  asked?: number,
): Promise<Admission> {
  const ask = async (level: number): Promise<Admission> => {
    const answer = await client.admission({ project, cohort, level });
    if (["allow", "ask", "deny"].includes(answer?.decision) && Array.isArray(answer.reasons))
      return { ...answer, level };
    throw new ApiError(502, { detail: `${client.url} did not answer as a workbench does.` });
  };
  if (asked !== undefined) return ask(asked);
  // Level 0 is never denied, so learning the ceiling leaves no denial on record.
  const reading = await ask(0);
  if (reading.ceiling >= 2) return { ...reading, level: 2 };
  return ask(reading.ceiling === 1 ? 1 : 2);
}

export function explainAdmission(admission: Admission): string {
  return `${describeCeiling(admission)} ${admission.reasons[0]?.next ?? ""}`.trim();
}

export function describeCeiling({ level, ceiling, reasons }: Admission): string {
  const why = reasons.map(({ text }) => text).join(" ");
  return `This needs autonomy level ${level}, and the ceiling is ${ceiling}. ${why}`.trim();
}
