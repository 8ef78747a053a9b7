export const SIGNAL_REASONS = {
  memory_bloat: [
    "Over 100 memory entries have never been reused.",
    "Go through them together at the next retrospective, and let those past their review date decay.",
  ],
  review_gap: [
    "Over 20% of the last 5 tasks had no specialist review.",
    "From the next task on, block a task without a review before it reaches the gate.",
  ],
  gate_quality_issue: [
    "Over 30% of the last 10 final verdicts sent the work back.",
    "Propose a rule that makes the rubric clearer, and retune the gate's thresholds if needed.",
  ],
  contradiction_accumulation: [
    "Two or more stable memory entries have each been contradicted three times.",
    "Put them under review now, and apply the decay rules.",
  ],
  repeated_failure_class: [
    "Three or more gates failed on the same dimension.",
    "Record the pattern as a memory candidate, and start a rule update from the retrospective.",
  ],
  debt_stagnation: [
    "At least twice as much debt has been accepted as resolved.",
    "Plan repayment at the phase review, and schedule it first in the next phase.",
  ],
  scope_control_weakness: [
    "Over 30% of the last 5 tasks were revalidated after their contract was approved.",
    "Tighten contract approval, and have each change of scope approved again.",
  ],
  worker_low_confidence: [
    "Over 25% of the last 10 self-checks had a confidence of 2 or less.",
    "Reconsider the size of tasks, and improve the memory in their context packets.",
  ],
} as const;

export type SignalName = keyof typeof SIGNAL_REASONS;

export const MISSION_REASONS = {
  ...SIGNAL_REASONS,
  mission_planned: ["No task has started.", "Nothing to do."],
  mission_active: ["Work is under way.", "Nothing to do."],
  mission_complete: ["The mission has ended.", "Nothing to do."],
  mission_blocked: ["The mission cannot go on by itself.", "Look at its blockers."],
  mission_unknown: ["The evidence does not say how far the mission is.", "Send its status, or its tasks."],
  mission_partial: [
    "Some of its files could not be read, so this may not be the whole of it.",
    "Repair the files that are named, and import the folder again.",
  ],
  claim_differs: [
    "A report that the tool wrote says something that the evidence does not.",
    "Go by the computed value, and find out why the report differs.",
  ],
  sources_conflict: ["Its sources contradict each other.", "Compare them before you rely on its status."],
  task_blocked: ["A task cannot go on.", "Clear what blocks it, or cancel it."],
  task_waiting: ["A task is waiting for another to finish.", "Nothing to do while that one moves."],
  stuck_work: ["A task in progress has not moved for over a day.", "Check that its owner is still running."],
  debt_open: [
    "Critical or high debt is open.",
    "Resolve it, schedule it, or accept it in the mission's register.",
  ],
  review_skipped: [
    "The adversarial review was skipped in three or more runs in a row.",
    "Run it in the next run. One review that reaches a verdict ends the streak.",
  ],
  integrity_mismatch: [
    "An artifact is missing or differs from its manifest.",
    "Restore the file, or have its worker deliver it again with a new manifest. Do not build on it until then.",
  ],
  proposal_pending: [
    "A proposal is waiting for an operator.",
    "Accept or decline it. Nothing is applied for you.",
  ],
  proposal_accepted: ["An operator accepted it.", "Apply it in the tool that it is meant for."],
  proposal_declined: ["An operator declined it.", "Nothing to do."],
  proposal_withdrawn: ["The evidence no longer suggests it.", "Nothing to do."],
  proposal_decided: ["The proposal has already been decided.", "Reload to see the decision."],
  feedback_unclassified: [
    "The feedback cites no path, so it may be about the tool or about this project.",
    "Accept it to release a draft for the tool's makers, or decline it.",
  ],
} as const;
