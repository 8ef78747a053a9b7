import * as z from "zod";
import { SIGNAL_REASONS, type SignalName } from "@/server/contract/reasons/missions";

/** One task or check in a signal's window, and whether it counts against the signal. */
export type Mark = { at: string; key: string; hit: boolean };

/**
 * What one mission adds to its series, so that rules which span missions need not load them.
 * A source of a signal is null where the mission does not record it.
 */
export type Tally = {
  mission: string;
  at: string;
  reviews: Mark[] | null;
  revalidations: Mark[] | null;
  verdicts: Mark[] | null;
  confidence: Mark[] | null;
  gates: { run: number; failures: string[] } | null;
  debt: { accepted: number; resolved: number } | null;
  memory: { at: string; unused: number; contradicted: number } | null;
  /** Whether its adversarial review was skipped. Null without a reflection. */
  skipped: boolean | null;
  skills: string[];
  roles: string[];
  escalators: string[];
  findings: { hash: string; summary: string; passes: number }[];
};

export const SIGNAL_NAMES = Object.keys(SIGNAL_REASONS) as SignalName[];

export const Signal = z.object({
  name: z.enum(SIGNAL_NAMES),
  value: z
    .union([z.number(), z.literal("Infinity")])
    .nullable()
    .describe("Null without a source"),
  threshold: z.number(),
  triggered: z.boolean(),
  detail: z.string(),
  mandatory_response: z.string().optional(),
});
export type Signal = z.output<typeof Signal>;

export const PROPOSAL_STATES = ["pending", "accepted", "declined", "withdrawn"] as const;
export type ProposalState = (typeof PROPOSAL_STATES)[number];

export const FEEDBACK_CLASSES = ["plugin", "mixed", "workspace_project", "ambiguous"] as const;
export type FeedbackClass = (typeof FEEDBACK_CLASSES)[number];

/** Something that the evidence suggests. The workbench never applies it. */
export type Suggestion = {
  /** Names it within its mission or series. */
  key: string;
  kind: string;
  target: string | null;
  title: string;
  detail: string | null;
  quotes: string[];
  missions: string[];
  /** Listed with its mission, and kept out of Attention. */
  quiet: boolean;
  feedback: { class: FeedbackClass; draft: string | null; tracker: string | null } | null;
};

const Counts = z.record(z.string(), z.number());

export const Debt = z.object({
  total: z.number(),
  open: z.number(),
  bySeverity: Counts,
  openBySeverity: Counts,
  byKind: Counts,
  byStatus: Counts,
});
export type Debt = z.output<typeof Debt>;

export const INTEGRITY_STATES = ["verified", "unverified", "tampered", "missing", "broken_chain"] as const;

export const SHORTFALLS = ["open", "none", "unknown"] as const;
/** Whether a mission has gaps, or debt. */
export type Shortfall = (typeof SHORTFALLS)[number];

/** A mission in a row. */
export const Overview = z.object({
  tasks: z.object({
    total: z.number(),
    byStatus: Counts,
    blocked: z.number(),
    lackingOutput: z.number().describe("Completed, and without an output that it owes"),
  }),
  debt: Debt.nullable().describe("Null without a register"),
  gaps: z
    .object({
      delivered: z.number(),
      partial: z.number(),
      missing: z.number(),
      closureRatio: z.number().nullable(),
    })
    .nullable()
    .describe("Null without an assessment"),
  integrity: z.enum(INTEGRITY_STATES),
  signOff: z.string().nullable().describe("Of its final review"),
  partial: z.boolean().describe("Some of its files could not be read"),
});
export type Overview = z.output<typeof Overview>;
