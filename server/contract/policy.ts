import * as z from "zod";
import { Level, listOf, Name } from "./fields";
import { parseInput } from "./parse";

const Share = z.number().gt(0).lt(1);
const Days = z.int().min(1).max(3650);

const Bars = z.strictObject({ 2: Share, 3: Share, 4: Share, 5: Share });

const FIELDS = {
  startLevel: Level.max(2).describe("Where a new or requalified cohort begins"),
  maximum: Level.describe("The highest level that any cohort may reach"),
  approvalFrom: Level.min(1).describe("From this level up, a promotion waits for an operator"),
  bars: Bars.refine(
    (bar) => bar[2] <= bar[3] && bar[3] <= bar[4] && bar[4] <= bar[5],
    "must not fall as levels rise",
  ).describe("The verified pass rate that each level needs"),
  minDecided: z.int().min(1).max(100).describe("Decided outcomes needed for a rate, and between promotions"),
  maxWeakShare: z
    .number()
    .min(0)
    .max(1)
    .optional()
    .describe(
      "From level 3 up, the share of passes that may be weak: checked, with no test or person speaking for them",
    ),
  windowDays: Days.describe("How far back the window of the latest 100 outcomes reaches"),
  staleDays: Days.describe("A cohort is stale when its newest decided outcome is older"),
  probation: z.boolean().describe("A new model, harness or config of a trusted set-up begins at level 2"),
  dailyBudgetUsd: z
    .number()
    .min(0)
    .max(1e9)
    .nullable()
    .describe(
      "Reported cost per UTC day that stops work. What an agent's own token reports counts against that agent alone",
    ),
  modelBuckets: listOf(z.strictObject({ name: Name, models: listOf(Name).min(1) }))
    .refine((buckets) => {
      const models = buckets.flatMap((bucket) => bucket.models);
      return new Set(models).size === models.length;
    }, "name a model twice; put each in one bucket")
    .describe("Model names that share a cohort, from now on"),
};

export const Policy = z.strictObject(FIELDS);
export type Policy = z.output<typeof Policy>;

/** What is left out, a single bar too, stays as it is. */
export const PolicyFields = z.strictObject({ ...FIELDS, bars: Bars.partial() }).partial();
export type PolicyFields = z.output<typeof PolicyFields>;

export function withFields(policy: Policy, fields: PolicyFields): Policy {
  return parseInput(Policy, { ...policy, ...fields, bars: { ...policy.bars, ...fields.bars } });
}

export const DEFAULT_POLICY: Policy = {
  startLevel: 1,
  maximum: 4,
  approvalFrom: 3,
  bars: { 2: 0.7, 3: 0.85, 4: 0.93, 5: 0.96 },
  minDecided: 10,
  maxWeakShare: 0.5,
  windowDays: 90,
  staleDays: 14,
  probation: true,
  dailyBudgetUsd: null,
  modelBuckets: [],
};

export const POLICY_LABELS: Record<keyof Policy, string> = {
  startLevel: "Start level",
  maximum: "Maximum",
  approvalFrom: "First level with approval",
  bars: "Bars",
  minDecided: "Outcomes needed",
  maxWeakShare: "Most weak passes (share)",
  windowDays: "Window (days)",
  staleDays: "Stale after (days)",
  probation: "Probation",
  dailyBudgetUsd: "Daily budget (USD)",
  modelBuckets: "Model buckets",
};

export const FieldChange = z.object({
  field: z.string(),
  label: z.string(),
  from: z.string(),
  to: z.string(),
});
export type FieldChange = z.infer<typeof FieldChange>;

/** Each field that differs, with its old and its new value in words. */
export function listFieldChanges(before: Partial<Policy>, after: Policy): FieldChange[] {
  return (Object.keys(POLICY_LABELS) as (keyof Policy)[])
    .filter((field) => field in before)
    .map((field) => ({
      field,
      label: POLICY_LABELS[field],
      from: spell(before[field]),
      to: spell(after[field]),
    }))
    .filter(({ from, to }) => from !== to);
}

export function describeFieldChange({ label, from, to }: FieldChange): string {
  return `${label}: from ${from} to ${to}`;
}

export function describePolicyChange(before: Partial<Policy>, after: Policy): string {
  return listFieldChanges(before, after).map(describeFieldChange).join(". ");
}

function spell(value: Policy[keyof Policy] | undefined): string {
  if (typeof value === "boolean") return value ? "on" : "off";
  if (typeof value === "number") return String(value);
  if (Array.isArray(value))
    return value.map(({ name, models }) => `${name} = ${models.join(", ")}`).join("; ") || "none";
  return value
    ? Object.values(value)
        .map((bar) => `${Number((bar * 100).toPrecision(12))}%`)
        .join(", ")
    : "none";
}
