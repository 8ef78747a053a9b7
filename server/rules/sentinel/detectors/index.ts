import type { Detector, DetectorTraits } from "@/server/rules/sentinel/detector";
import type { SubjectKind, Subjects } from "@/server/rules/sentinel/subjects";
import { blockedTask } from "./blocked-task";
import { blockedWork } from "./blocked-work";
import { criticalEvent } from "./critical-event";
import { debt } from "./debt";
import { failedWork } from "./failed-work";
import { goalGap } from "./goal-gap";
import { healthSignal } from "./health-signal";
import { integrityMismatch } from "./integrity-mismatch";
import { proofFlaky } from "./proof-flaky";
import { proofRegression } from "./proof-regression";
import { proofStale } from "./proof-stale";
import { providerUnready } from "./provider-unready";
import { retryLoop } from "./retry-loop";
import { reviewSkipped } from "./review-skipped";
import { rollback } from "./rollback";
import { runnerFailure } from "./runner-failure";
import { scanResult } from "./scan-result";
import { sourceUnavailable } from "./source-unavailable";
import { staleReverification } from "./stale-reverification";
import { staleReview } from "./stale-review";
import { stuckWork } from "./stuck-work";
import { undelivered } from "./undelivered";
import { verificationGap } from "./verification-gap";

export const DETECTORS: { [Kind in SubjectKind]: Detector<Subjects[Kind]>[] } = {
  attempt: [criticalEvent, rollback, staleReverification],
  outcome: [blockedWork, failedWork, retryLoop],
  cohort: [verificationGap],
  model: [providerUnready],
  goal: [proofRegression, runnerFailure, proofStale, proofFlaky],
  source: [sourceUnavailable, goalGap],
  scan: [scanResult],
  delivery: [undelivered],
  mission: [integrityMismatch, debt, blockedTask, stuckWork, staleReview],
  series: [reviewSkipped],
  signal: [healthSignal],
};

export function findDetector(finding: { detector: string; subjectKind: string }): DetectorTraits {
  const detectors: DetectorTraits[] = DETECTORS[finding.subjectKind as SubjectKind] ?? [];
  return (
    detectors.find(({ name }) => name === finding.detector) ?? {
      name: finding.detector,
      section: "regression",
    }
  );
}
