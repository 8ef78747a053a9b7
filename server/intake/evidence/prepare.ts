import type { Origin } from "@/db/schema/ledger";
import { type Caller, noSuchProject, roleIn } from "@/server/access/caller";
import { holds, type Right } from "@/server/contract/access";
import { deriveId, digestWithoutNulls, sha256 } from "@/server/contract/ids";
import { REQUEST_RECORDS_MAX } from "@/server/contract/limits";
import { parseInput } from "@/server/contract/parse";
import { Problem } from "@/server/contract/problem";
import { EvidenceRecord, withPlainType } from "@/server/contract/records/record";
import { sameAgent } from "@/server/contract/spellings";
import { type Payload, preparePayload } from "@/server/ledger/payloads";
import { maskAll } from "@/server/lib/mask";
import { mapPaced } from "@/server/lib/pace";
import { type Micros, micros } from "@/server/lib/time";
import type { Body } from "@/server/rules/drafts";

/** A record that is checked and ready. This work is done before the write lock is taken. */
export type Prepared<Record extends Body = Body> = {
  caller: Caller;
  origin: Origin | null;
  /** Its place in its request. */
  index: number;
  entryId: string;
  /** For a record about an attempt, once that is known. Null if it may mean either of two. */
  subject?: string | null;
  occurredAt: Micros;
  /** As sent. Ids derive from this, so that masking never merges two subjects. */
  sent: Record;
  /** As it is stored, with secrets masked. */
  masked: Record;
  fingerprint: string;
  /** The fingerprint that it had if it was sent before without its `agent`. */
  unnamedFingerprint: string | null;
  payload: Payload | null;
};

const RIGHT_TO_SEND: Record<EvidenceRecord["type"], Right> = {
  attempt: "report",
  verification: "report",
  judgement: "verify",
  probe: "verify",
  goal: "verify",
  proof: "verify",
  scan: "verify",
  source: "verify",
  task: "report",
  handoff: "report",
  review: "report",
  log: "report",
  mission: "verify",
  artifact: "verify",
  manifest: "verify",
  phase: "verify",
  concern: "verify",
  mission_decision: "verify",
  debt: "verify",
  gaps: "verify",
  memory: "verify",
  reflection: "verify",
  proposal: "verify",
  claim: "verify",
};

export function prepare(caller: Caller, inputs: unknown[]): Prepared[] {
  return inputs.map(preparer(caller, inputs));
}

/** The same for a request, which may be large. */
export function prepareInSteps(caller: Caller, inputs: unknown[], from?: Origin): Promise<Prepared[]> {
  return mapPaced(inputs, preparer(caller, inputs, from));
}

function preparer(
  caller: Caller,
  inputs: unknown[],
  from?: Origin,
): (input: unknown, index: number) => Prepared {
  if (inputs.length > REQUEST_RECORDS_MAX) {
    throw new Problem(
      "limit_exceeded",
      `A request may hold ${REQUEST_RECORDS_MAX} records. Split this one, which has ${inputs.length}.`,
    );
  }
  const origin = from ? maskAll(from) : null;
  return (input, index) => {
    const { payload, ...sent } = parseInput(EvidenceRecord, withPlainType(input), index);
    authorize(caller, sent, index);
    const content = { ...sent, payload: payload ? sha256(payload) : null };
    // An agent has ids of its own for its checks, or it could take a verifier's id first and so silence it.
    const owner = sent.type === "attempt" ? null : caller.agent;
    return {
      caller,
      origin,
      occurredAt: micros(sent.occurredAt),
      index,
      entryId: deriveId("ent", sent.project, sent.type, sent.id, owner),
      sent,
      masked: { ...maskAll(sent), project: sent.project },
      fingerprint: digestWithoutNulls(content),
      unnamedFingerprint: "agent" in sent ? digestWithoutNulls({ ...content, agent: null }) : null,
      payload: payload ? preparePayload(payload) : null,
    };
  };
}

function authorize(caller: Caller, record: Body, index: number): void {
  const role = roleIn(caller, record.project);
  if (!role) throw noSuchProject(record.project, index);
  if (!holds(role, RIGHT_TO_SEND[record.type])) {
    throw new Problem(
      "forbidden",
      `Record ${index}: the ${role} role may not send a ${record.type} record.`,
      { index, field: "type" },
    );
  }
  const [field, speaker] = findSpeaker(record) ?? [];
  if (field && caller.agent !== null && !sameAgent(speaker, caller.agent)) {
    throw new Problem(
      "forbidden",
      `Record ${index}: this token speaks only for the agent "${caller.agent}".`,
      { index, field },
    );
  }
}

/** Whose work a record reports, and in which field. */
function findSpeaker(record: Body): [field: string, agent: string | null] | null {
  if (record.type === "attempt") return ["cohort.agent", record.cohort.agent];
  if (record.type === "task") return ["owner", record.owner];
  if (record.type === "verification" && record.agent) return ["agent", record.agent];
  return record.type === "handoff" || record.type === "review" ? ["by", record.by] : null;
}
