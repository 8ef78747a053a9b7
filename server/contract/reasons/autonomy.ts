export const AUTONOMY_REASONS = {
  insufficient_evidence: [
    "Too few recent outcomes have been decided to judge it.",
    "Have more of its work verified independently.",
  ],
  evidence_stale: ["Its newest decided outcome is too old to rely on.", "Have new work verified."],
  merged_work_only: [
    "Its source shows merged work only, and not what was turned down.",
    "Record its attempts as they happen.",
  ],
  model_unknown: ["Its attempts do not name their model.", "Report the model with each attempt."],
  covered_by_finding: ["A critical or high finding covers it, so it cannot rise.", "Resolve that finding."],
  revoked: [
    "It is revoked, and may only read and plan.",
    "Once the cause is resolved, an operator can requalify it from the start level.",
  ],
  revoked_by_operator: ["An operator revoked it.", "Requalify it when it may work again."],
  requalified: [
    "An operator requalified it, and only later outcomes count towards a level.",
    "Have its new work verified.",
  ],
  pass_share_below_bar: [
    "Too few of its latest decided outcomes passed to keep its level.",
    "Look at the failed outcomes for a common cause.",
  ],
  recent_failures: ["Its last ten decided outcomes fell short of its level.", "Look at what changed lately."],
  rolled_back: ["Its work was rolled back.", "Reland the work, or record the remediation."],
  level_earned: ["The lower bound of its verified pass rate reached the bar.", "Nothing to do."],
  awaiting_approval: [
    "It has earned the next level, which needs an operator's approval.",
    "Review it, then approve.",
  ],
  approved: ["An operator approved the level, and the evidence still supported it.", "Nothing to do."],
  declined: ["An operator declined its next level.", "It is proposed again after more verified work."],
  paused: ["An operator paused it, so it may only read and plan.", "Resume it when it may work again."],
  capped: ["An operator's cap holds it below what it has earned.", "Lift the cap when it may go higher."],
  below_next_bar: ["It has not reached the bar of the next level.", "More verified passes will raise it."],
  passes_weak: [
    "Too many of its passes are changes that no test sees.",
    "Have it add a test with each change of behaviour.",
  ],
  too_soon: [
    "Too few outcomes have been decided since its level last changed, or was declined.",
    "Have more of its work verified.",
  ],
  at_maximum: ["It is at the highest level that the policy allows.", "Nothing to do."],
  on_probation: [
    "It is a new model, harness or config of a trusted set-up, so it began at level 2 with no evidence of its own.",
    "Have its work verified.",
  ],
  critical_finding_open: ["An unresolved critical finding covers it.", "Resolve that finding."],
  agent_revoked_elsewhere: [
    "Another cohort of the same agent is revoked in this project.",
    "Resolve that revoke, then requalify that cohort.",
  ],
  budget_reached: [
    "Today's reported cost has reached the project's budget.",
    "Wait for the next UTC day, or raise the budget.",
  ],
  too_many_cohorts: [
    "This would be a new cohort, and the agent has as many as its token may make.",
    "Use a set-up that it has used before, or have a verifier report the first attempt.",
  ],
  above_maximum: ["The level is above the policy's maximum.", "Ask for a lower level."],
  above_cap: ["The level is above an operator's cap.", "Ask for a lower level, or have the cap lifted."],
  above_earned: ["The level is above what this cohort has earned.", "A person must approve this request."],
  needs_approval: [
    "At level 1, each edit and command needs approval.",
    "A person must approve this request.",
  ],
  within_ceiling: ["The level is within this cohort's ceiling.", "Go ahead, and ask again next time."],
} as const;
