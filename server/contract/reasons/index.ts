import { ACTION_REASONS } from "./actions";
import { AUTONOMY_REASONS } from "./autonomy";
import { COMPARISON_REASONS } from "./comparison";
import { LEDGER_REASONS } from "./ledger";
import { MISSION_REASONS } from "./missions";
import { PROOF_REASONS } from "./proofs";
import { SENTINEL_REASONS } from "./sentinel";
import { VERIFICATION_REASONS } from "./verification";

/** A code exists only as a key of this table, so none can lack its sentence and next step. */
const REASONS = {
  ...VERIFICATION_REASONS,
  ...PROOF_REASONS,
  ...AUTONOMY_REASONS,
  ...SENTINEL_REASONS,
  ...MISSION_REASONS,
  ...ACTION_REASONS,
  ...COMPARISON_REASONS,
  ...LEDGER_REASONS,
} satisfies Record<string, readonly [sentence: string, nextStep: string]>;

export type ReasonCode = keyof typeof REASONS;
export type Reason = { code: ReasonCode; text: string; next: string };

export const REASON_CODES = Object.keys(REASONS) as ReasonCode[];

export function explain(code: ReasonCode): Reason {
  const [text, next] = REASONS[code];
  return { code, text, next };
}

/** The sentence, and then the next step. */
export function inFull(code: ReasonCode): string {
  return REASONS[code].join(" ");
}

/** The codes whose conditions hold, in the order given. */
export function reasonsWhere(conditions: Partial<Record<ReasonCode, boolean>>): ReasonCode[] {
  return (Object.keys(conditions) as ReasonCode[]).filter((code) => conditions[code]);
}
