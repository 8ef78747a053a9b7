import * as z from "zod";
import { AttemptRecord, JudgementRecord, VerificationRecord } from "./attempt";
import { MISSION_RECORDS } from "./mission";
import { ProbeRecord } from "./probe";
import { GoalRecord, ProofRecord } from "./proof";
import { ScanRecord } from "./scan";
import { SourceRecord } from "./source";

export const EvidenceRecord = z.discriminatedUnion("type", [
  AttemptRecord,
  VerificationRecord,
  JudgementRecord,
  ProbeRecord,
  GoalRecord,
  ProofRecord,
  ScanRecord,
  SourceRecord,
  ...MISSION_RECORDS,
]);

export type EvidenceRecord = z.output<typeof EvidenceRecord>;

export const RECORD_TYPES: string[] = EvidenceRecord.options.map(({ shape }) => shape.type.value);

/** A record as a sender writes it. */
export type EvidenceInput = z.input<typeof EvidenceRecord>;

/** A record's type is read in any letter case, as its other fixed words are. A union cannot do that for itself. */
export function withPlainType<Input>(input: Input): Input {
  const type = (input as { type?: unknown } | null)?.type;
  return typeof type === "string" ? { ...input, type: type.trim().toLowerCase() } : input;
}
