import { z } from "zod";
import { AttemptRecord, JudgementRecord, VerificationRecord } from "./attempt";
import { MISSION_RECORDS } from "./mission";
import { GoalRecord, ProofRecord } from "./proof";
import { ScanRecord } from "./scan";
import { SourceRecord } from "./source";

export const EvidenceRecord = z.discriminatedUnion("type", [
  AttemptRecord,
  VerificationRecord,
  JudgementRecord,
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
