export const ACTION_REASONS = {
  action_confirmed: ["It is on record.", "Nothing to do."],
  action_uncertain: [
    "The answer was lost, so it may or may not have been done.",
    "Look the request up, or send it again under the same id.",
  ],
  revision_changed: [
    "The subject changed after you saw it. Nothing was done.",
    "Read its present state, then decide again.",
  ],
  role_too_low: ["Your role in this project does not allow this.", "Ask an admin for the role."],
  no_change: ["It is already so.", "Nothing to do."],
  finding_resolved: ["The finding is already resolved.", "Nothing to do."],
  suppression_out_of_range: ["A suppression must end in the future, within 30 days.", "Choose another end."],
  evidence_only: ["Only evidence can resolve this finding.", "Deal with its cause, and send the new result."],
  no_review_needed: ["The attempt has no check that needs review.", "Nothing to do."],
  not_revoked: ["The cohort is not revoked.", "Nothing to do."],
  cause_unresolved: ["The cause of the revoke is not resolved.", "Record its remediation first."],
  not_proposed: ["The evidence does not support that level now.", "See what the next level needs."],
  no_such_cap: ["No such cap covers this cohort.", "Nothing to do."],
  goal_not_enabled: ["The goal is not enabled.", "Enable it first."],
  not_a_commit: ["That is not the hash of a commit.", "Give its first 7 characters or more."],
  too_many_requests: ["Twenty runs of this goal are already waiting.", "Check that a runner is working."],
} as const;
