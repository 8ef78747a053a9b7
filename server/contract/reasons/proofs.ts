export const PROOF_REASONS = {
  proof_passed: ["The assertions ran and held.", "Nothing to do."],
  proof_failed: [
    "An assertion did not hold, or a test could not load.",
    "Fix the failing cases, then prove it again.",
  ],
  proof_inconclusive: [
    "It ran and proved nothing.",
    "Check that the tests run and that their report is whole.",
  ],
  proof_blocked: [
    "It was not allowed to start, or a precondition was missing.",
    "Clear the obstacle, then run it again.",
  ],
  runner_failure: [
    "The runner broke, which says nothing about the code.",
    "Mend the runner, then run it again.",
  ],
  not_run: [
    "This version has no proof on the goal's branch.",
    "Run the goal, or import a test report for it.",
  ],
  proof_stale: ["The last pass is too old to rely on.", "Run the goal again."],
  proof_flaky: ["One commit both passed and failed.", "Steady the test. Ten passes in a row clear this."],
  regression_open: ["It failed earlier, and no pass has come since.", "Prove it again."],
  goal_unknown: ["These proofs name a goal that has not arrived.", "Send the goal, or check its key."],
  goal_disabled: ["The goal is disabled, so nothing runs it.", "Enable it when it should run again."],
  goal_archived: ["The goal is archived.", "Enable it if it matters again."],
  proof_requested: ["A run was asked for and has not reported yet.", "Wait for the runner, or for CI."],
  already_failing: [
    "The goal was already failing from another commit, so this run says nothing about the attempt.",
    "Fix the goal, then have the attempt verified again.",
  ],
  protected_file_changed: [
    "The attempt changed a file that the goal protects, so the run proves nothing.",
    "Have a person review that change.",
  ],
  changed_files_cut: [
    "The attempt changed more files than a record can list, so one that the goal protects may be among them.",
    "Have a person review the change.",
  ],
  claim_unconfirmed: [
    "The commit passed, but only the agent's own word says that this attempt made it. That word came after the proof, gave a short hash, or was contradicted.",
    "Have a verifier send a verification, or an accepting judgement, that names the commit.",
  ],
  break_confirmed: [
    "The commit failed the goal twice and never passed, and its parent had passed.",
    "Fix or revert the commit.",
  ],
  proof_withdrawn: ["The proof no longer speaks for this attempt.", "Prove its commit again."],
} as const;
