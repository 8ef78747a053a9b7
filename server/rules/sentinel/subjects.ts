import type { Delivery } from "@/db/schema/jobs";
import type { Source } from "@/db/schema/ledger";
import type { MissionRow, SeriesRow } from "@/db/schema/missions";
import type { Goal } from "@/db/schema/proofs";
import type { Cohort, Outcome } from "@/db/schema/reliability";
import type { Scanned } from "@/db/schema/scans";
import type { Signal } from "@/server/contract/records/mission/state";
import type { Try } from "@/server/rules/reliability/outcome";

/** What each kind of detector is given to look at. */
export type Subjects = {
  attempt: Try & { cohort: Cohort };
  outcome: Outcome & { cohort: Cohort };
  cohort: { id: string; cohort: Cohort; undecided: { count: number; evidence: string[] } | null };
  /** A model, with whichever of its cohorts called the provider last. */
  model: { id: string; cohort: Cohort };
  goal: Goal;
  source: Source;
  scan: Scanned;
  delivery: Delivery;
  mission: MissionRow & { cohortIds: string[] };
  series: SeriesRow;
  signal: { id: string; series: SeriesRow; signal: Signal };
};

export type SubjectKind = keyof Subjects;
