export const FINDING_STATES = ["active", "acknowledged", "suppressed", "resolved"] as const;
export type FindingState = (typeof FINDING_STATES)[number];

export const ATTENTION_SECTIONS = ["decision", "blocked", "verification", "stale", "regression"] as const;
export type AttentionSection = (typeof ATTENTION_SECTIONS)[number];

export const SUPPRESSION_DAYS_MAX = 30;
