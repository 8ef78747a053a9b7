export const LEDGER_REASONS = {
  payload_expired: [
    "A payload of this evidence has expired. The evidence counts as before.",
    "Look for the output at its source.",
  ],
  payload_redacted: [
    "A payload of this evidence was redacted. The evidence counts as before.",
    "Activity says who redacted it, and why.",
  ],
  record_retracted: [
    "This record was retracted, and no longer counts.",
    "Send a corrected record under a new id.",
  ],
  no_payload: ["The entry has no payload.", "Nothing to do."],
  not_a_record: [
    "Only a record that was sent in can be retracted, not a decision or an action.",
    "Retract the evidence behind it.",
  ],
  not_imported: ["The entry did not come with an import.", "Retract the record alone."],
  import_changed: ["The import no longer has the records that the preview showed.", "Preview it again."],
  cannot_record: [
    "Evidence cannot be recorded, so a failure could go unseen. Until it can, agents may only read and plan.",
    "An admin should check that the database's disk has room, and that it is not read-only.",
  ],
  clock_leapt: [
    "The database's clock has leapt. The workbench keeps its own time until the leap has lasted.",
    "Correct that clock or, if it is right, restart the workbench.",
  ],
  clock_behind: [
    "The database's clock is behind the ledger, so the workbench's time stands still. Freshness, schedules and sweeps are wrong until it catches up.",
    "Correct that clock. If it is right, restart the workbench, which takes back any time in which nothing was recorded.",
  ],
  state_outdated: [
    "Its state was stored by an incompatible version, so these numbers may be wrong.",
    "Ask an admin to restart the workbench, which brings it up to date.",
  ],
} as const;
