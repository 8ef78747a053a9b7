import type { AttentionSection } from "@/server/contract/finding";
import type { Reason } from "@/server/contract/reasons";
import type { ActionState } from "@/server/contract/requests/action";
import type { ActivityItem } from "./activity";
import type { CohortItem } from "./cohorts";
import type { GoalItem } from "./proofs";
import type { AttemptItem } from "./verifications";

// What only the pages show. None of it is part of the API.

export type AttentionCounts = { total: number; critical: number; hiddenCritical: number };

/** The bounded lists under Attention. */
export type AttentionSummary = {
  sectionCounts: Partial<Record<AttentionSection, number>>;
  working: GoalItem[];
  workingCount: number;
  goalCount: number;
  /** Changes that need a look and are no rows of Attention: broken ones, and history that waits for a review. */
  doubtful: AttemptItem[];
  earned: CohortItem[];
  recent: ActivityItem[];
};

/** What became of a subject after the instant that a page shows. */
export type Since = {
  /** When its cohort was last revoked, if that came later. */
  revokedAt: string | null;
  /** Its present state, if that differs: a status word, or a level. */
  present: string | number | null;
};

/** The recorded answer to a request. Null when the ledger has none. */
export type Answered = {
  requestId: string;
  answer: {
    action: string;
    subject: string;
    title: string | null;
    state: ActionState;
    reasons: Reason[];
    expectedRevision: number;
    revision: number;
    /** The entry that last changed the subject before a conflict. */
    cause: ActivityItem | null;
    /** The entry that carried it out. */
    effect: ActivityItem | null;
    /** The subject has changed again since. */
    isSuperseded: boolean;
    /** As the operator typed it. */
    reason: string | null;
  } | null;
};

/** What the page of a change needs beside its attempt. Without a diff, `withheld` says why. */
export type ChangeParts = {
  diff: string | null;
  withheld: "expired" | "redacted" | "role" | null;
  /** The other attempts that wait for a review, the next one first. */
  waiting: string[];
};
