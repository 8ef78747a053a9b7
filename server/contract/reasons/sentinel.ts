export const SENTINEL_REASONS = {
  verification_gap: [
    "Attempts have waited over a day for a passed or failed gate.",
    "Have CI send verifications, or proofs of their commits.",
  ],
  changes_unchecked: [
    "Nothing says whether these changes hold.",
    "Unless the runner is at them already, run `ewb check --history 100 --record` in a clone, with a number that reaches them.",
  ],
  no_goal: [
    "The repository has no goal, so nothing says that its branch works.",
    "Run `ewb init` in it, which writes one from its test script, or says how to.",
  ],
  goal_uncommitted: [
    "The runner reads goals from the branch, so it does not run this one.",
    "Commit it with `git add .evidence && git commit -m 'Add a goal' .evidence`.",
  ],
  work_failed: [
    "The agent failed, or left the tests broken.",
    "Mend or undo what it left, then acknowledge this.",
  ],
  work_blocked: ["The agent stopped and needs a person.", "Unblock it and try again, or acknowledge this."],
  retry_loop: ["The agent keeps trying the same work without an end.", "Look at the tries, and step in."],
  stale_review: [
    "A review was asked for over two days ago and has not come.",
    "Check that the reviewer is running.",
  ],
  provider_unready: [
    "The latest attempt on this model could not reach its provider.",
    "Check the provider, then try again.",
  ],
  source_unavailable: [
    "The source could not be read, so its last state is shown.",
    "Restore access, and read it again.",
  ],
  scan_result: [
    "A scanner reports this in its latest scan.",
    "Fix it, or suppress it in the scanner, then scan again.",
  ],
  scan_baseline: [
    "It was there in the first scan, so it is listed and affects nobody's autonomy.",
    "Fix it when you can.",
  ],
  delivery_uncertain: [
    "The notification was sent and no answer came, so it may or may not have arrived.",
    "Check the receiver. Retries carry the same id, so it can drop a repeat.",
  ],
  delivery_failed: [
    "The receiver did not take the notification, and no further try will be made.",
    "Mend the webhook in Settings, and tell its readers another way.",
  ],
  suppressed_affects_authority: [
    "Suppressed, still affects authority.",
    "Only resolving it lifts its effect.",
  ],
  finding_suppressed: [
    "An operator suppressed it for a time.",
    "It becomes active again when that time ends.",
  ],
  finding_acknowledged: ["An operator has seen it.", "It stays open until the evidence clears it."],
  finding_escalated: ["It is escalated.", "Acknowledge it, and deal with its cause."],
  condition_cleared: ["The evidence no longer shows it.", "Nothing to do."],
  remediation_recorded: ["An operator recorded the remediation.", "Requalify the cohort if it was revoked."],
  no_longer_watched: ["Its source or its webhook was removed.", "Nothing to do."],
  cohort_retired: ["Its cohort has been idle for 30 days, and is retired.", "Nothing to do."],
} as const;
