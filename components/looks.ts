import type { Severity } from "@/server/contract/fields";
import type { FindingState } from "@/server/contract/finding";
import type { CohortState, OutcomeClass } from "@/server/contract/outcome";
import type { AttemptResult, CriterionState, Verdict } from "@/server/contract/records/attempt";
import type { ProposalState } from "@/server/contract/records/mission/state";
import type { HandoffStatus, MissionStatus, TaskStatus } from "@/server/contract/records/mission/work";
import type { GoalState, GoalStatus } from "@/server/contract/records/proof";
import type { SourceState } from "@/server/contract/records/source";
import type { ActionState, AdmissionDecision } from "@/server/contract/requests/action";
import type { CheckVerdict } from "@/server/contract/verdicts";
import { capitalised, words } from "@/server/contract/wording";

export type Shape =
  "check" | "cross" | "octagon" | "diamond" | "triangle" | "half" | "ring" | "dot" | "dash" | "up" | "down";
export type Tone = "good" | "bad" | "warn" | "accent" | "muted";
type Look = readonly [Shape, Tone, label?: string];

type Known =
  | ActionState
  | AdmissionDecision
  | AttemptResult
  | CheckVerdict
  | CohortState
  | CriterionState
  | FindingState
  | GoalState
  | GoalStatus
  | HandoffStatus
  | MissionStatus
  | OutcomeClass
  | ProposalState
  | TaskStatus
  | Severity
  | SourceState
  | Verdict;

/** A status is a word and a shape, then a colour. A new state does not compile until it has a look. */
const LOOKS: Record<Known, Look> & Record<string, Look> = {
  passed: ["check", "good"],
  proven: ["check", "good"],
  unbroken: ["dot", "good"],
  broken: ["cross", "bad"],
  needs_review: ["half", "accent"],
  empty: ["dash", "muted", "No change"],
  failed: ["cross", "bad"],
  inconclusive: ["half", "warn"],
  not_tested: ["ring", "muted"],
  notTested: ["ring", "muted"],
  not_run: ["ring", "muted"],
  unknown: ["ring", "muted"],
  blocked: ["triangle", "warn"],
  runner_failure: ["triangle", "warn"],
  stale: ["triangle", "warn"],
  passed_stale: ["triangle", "warn", "Passed, stale"],
  flaky: ["half", "warn"],
  waiting: ["half", "accent"],
  pending: ["half", "accent"],
  requested: ["half", "accent"],
  self_reported: ["ring", "muted", "Self-reported"],
  issues: ["triangle", "warn"],

  critical: ["octagon", "bad"],
  high: ["diamond", "bad"],
  medium: ["triangle", "warn"],
  low: ["dot", "muted"],
  active: ["dot", "accent"],
  acknowledged: ["half", "muted"],
  suppressed: ["dash", "muted"],
  resolved: ["check", "good"],
  escalated: ["up", "bad"],

  // An agent's word that it is done is no verdict, so it is not green.
  completed: ["dot", "muted"],
  partial: ["half", "warn"],
  refused: ["cross", "bad"],
  needs_attention: ["triangle", "warn"],
  cancelled: ["dash", "muted"],
  accepted: ["check", "good"],
  relanded: ["check", "good"],
  rejected: ["cross", "bad"],
  rolled_back: ["down", "bad"],
  overridden: ["triangle", "warn"],
  approved: ["check", "good"],
  approval_withdrawn: ["dash", "muted"],
  retracted: ["dash", "muted"],
  redacted: ["dash", "muted"],
  expired: ["ring", "muted"],
  outdated: ["diamond", "warn", "Older schema: rebuild needed"],

  planned: ["ring", "muted"],
  in_progress: ["half", "accent"],
  in_review: ["half", "accent"],
  complete: ["dot", "muted"],
  done: ["dot", "muted"],
  settled: ["dash", "muted"],
  ok: ["check", "good", "OK"],
  triggered: ["triangle", "warn"],
  unmeasured: ["ring", "muted", "Not measured"],
  differs: ["cross", "bad"],
  verified: ["check", "good"],
  unverified: ["ring", "muted"],
  tampered: ["octagon", "bad"],
  broken_chain: ["octagon", "bad"],
  missing: ["cross", "bad"],
  proposal: ["half", "accent"],
  declined: ["dash", "muted"],
  withdrawn: ["dash", "muted"],

  revoked: ["octagon", "bad"],
  approval: ["half", "accent"],
  promoted: ["up", "good"],
  demoted: ["down", "warn"],
  requalified: ["up", "accent"],
  held: ["dash", "muted"],
  capped: ["down", "warn"],
  ready: ["check", "good"],
  insufficient_evidence: ["ring", "muted", "Too little evidence"],
  ahead: ["up", "good"],
  undecided: ["ring", "muted"],
  allow: ["check", "good", "Allowed"],
  ask: ["half", "accent", "Asks a person"],
  deny: ["cross", "bad", "Denied"],

  confirmed: ["check", "good"],
  conflicted: ["triangle", "warn"],
  denied: ["cross", "bad"],
  uncertain: ["half", "warn"],
  enabled: ["dot", "accent"],
  disabled: ["dash", "muted"],
  archived: ["dash", "muted"],
  current: ["check", "good"],
  unavailable: ["cross", "bad"],

  on_schedule: ["check", "good"],
  overdue: ["triangle", "warn"],
  paused: ["dash", "muted"],
  external: ["ring", "muted", "Run elsewhere"],
  delivered: ["check", "good"],
};

export function chooseLook(status: string): { shape: Shape; tone: Tone; label: string } {
  const [shape, tone, label] = (Object.hasOwn(LOOKS, status) && LOOKS[status]) || ["dot", "muted"];
  return { shape, tone, label: label ?? capitalised(words(status)) };
}
