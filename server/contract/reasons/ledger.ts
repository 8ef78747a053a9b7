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
  state_outdated: [
    "Its state was stored by an incompatible version, so these numbers may be wrong.",
    "Ask an admin to restart the workbench, which brings it up to date.",
  ],
} as const;
