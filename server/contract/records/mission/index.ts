import type * as z from "zod";
import { ConcernRecord, DecisionRecord, PhaseRecord, ReviewRecord } from "./checks";
import {
  ClaimRecord,
  DebtRecord,
  GapsRecord,
  MemoryRecord,
  ProposalRecord,
  ReflectionRecord,
} from "./lessons";
import { ArtifactRecord, HandoffRecord, LogRecord, ManifestRecord, MissionRecord, TaskRecord } from "./work";

export const PART_RECORDS = [
  TaskRecord,
  HandoffRecord,
  ArtifactRecord,
  ManifestRecord,
  LogRecord,
  ReviewRecord,
  PhaseRecord,
  ConcernRecord,
  DecisionRecord,
  DebtRecord,
  GapsRecord,
  MemoryRecord,
  ReflectionRecord,
  ProposalRecord,
  ClaimRecord,
] as const;

export const MISSION_RECORDS = [MissionRecord, ...PART_RECORDS] as const;

export type PartRecord = z.output<(typeof PART_RECORDS)[number]>;
export type PartInput = z.input<(typeof PART_RECORDS)[number]>;
export type PartType = PartRecord["type"];
export type Part<Type extends PartType> = Extract<PartRecord, { type: Type }>;

export const PART_TYPES: PartType[] = PART_RECORDS.map((record) => record.shape.type.value);
