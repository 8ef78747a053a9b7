export const VERIFICATION_REASONS = {
  gate_passed: ["Every required criterion passed an independent check.", "Nothing to do."],
  check_proven: ["Nothing broke, and a test passes because of the change.", "Nothing to do."],
  check_unbroken: ["Nothing broke, and no test shows what the change does.", "Nothing to do."],
  check_broken: ["The change broke what worked before it.", "Fix or revert it."],
  check_empty: ["Nothing was changed, so there is nothing to pass.", "See why the agent stopped."],
  check_unknown: [
    "The tests could not tell whether the change holds.",
    "Mend what kept them from running, then verify it again.",
  ],
  check_needs_review: [
    "The tests pass, but what they promise has changed.",
    "Accept the change if that was meant, and else reject it.",
  ],
  check_accepted: ["A person accepted the change to what the tests promise.", "Nothing to do."],
  check_rejected: ["A person rejected the change to what the tests promise.", "Fix or revert it."],
  criterion_failed: ["A required criterion failed.", "Fix the work, then have it verified again."],
  issue_open: ["A verifier has a critical or high issue open.", "Resolve the issue, then send a new round."],
  criterion_inconclusive: [
    "A required criterion was checked without a clear result.",
    "Have it verified again.",
  ],
  criterion_not_tested: ["No current round covers a required criterion.", "Send a round that covers it."],
  no_required_criterion: ["The verification has no required criterion.", "Send a round with at least one."],
  not_verified: [
    "Nobody independent has verified this attempt.",
    "Send a verification, or a proof of its commit, with a verifier's token.",
  ],
  self_reported: [
    "The agent's own checks are kept, and count for nothing.",
    "Have CI send its results with a verifier's token.",
  ],
  checked_before_reported: [
    "A check came before the agent's own report and named no agent, so its passes do not count.",
    "Send a further round. Give the agent in a check that may come first.",
  ],
  attempt_unknown: [
    "This evidence names an attempt that has not arrived.",
    "Send the attempt, or check its id.",
  ],
  reverification_pending: [
    "A new verification was asked for and has not come.",
    "Have a verifier send a higher round.",
  ],
  retracted: ["An operator retracted this record as a mistake.", "Send the right record under a new id."],
  did_not_run: [
    "It stopped for something that says nothing about the agent, so no rate counts it.",
    "Run it again once the obstacle is gone.",
  ],
  work_rejected: ["A person rejected the work.", "See the judgement for who, and why."],
  work_unfinished: ["The agent did not complete the work.", "See its stop reason, or the agent's output."],
  marked_critical: [
    "An attempt was reported as a critical failure.",
    "Repair the damage, then record the remediation on its finding.",
  ],
  security_blocked: [
    "A security control stopped an attempt.",
    "Find out what it tried to do, then record the remediation on its finding.",
  ],
  critical_issue: [
    "An independent verifier found a critical issue.",
    "Fix it and have it verified again, or record the remediation on its finding.",
  ],
  critical_break: [
    "An attempt's commit failed a critical goal twice, and its parent had passed.",
    "Fix the break, then record the remediation on its finding.",
  ],
} as const;
