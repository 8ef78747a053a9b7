import type { ReactNode } from "react";
import { Input, type Option, Select } from "@/components/forms/controls";
import { POLICY_LABELS, Policy } from "@/server/contract/policy";
import { LEVEL_MEANINGS } from "@/server/contract/wording";
import { BAR_LEVELS } from "./policy-form";

const LEVELS: Option[] = LEVEL_MEANINGS.map((meaning, level) => ({
  value: String(level),
  label: `${level}: ${meaning}`,
}));
const SWITCH: Option[] = [
  { value: "on", label: "On" },
  { value: "off", label: "Off" },
];

export function PolicyInputs({ fields }: { fields: Record<string, string> }): ReactNode {
  const labelled = (name: keyof Policy): { name: string; label: string; hint: string } => ({
    name,
    label: POLICY_LABELS[name],
    hint: `${Policy.shape[name].description}.`,
  });
  const count = (name: keyof Policy, max: number): ReactNode => (
    <Input {...labelled(name)} type="number" min={1} max={max} defaultValue={fields[name]} required />
  );
  return (
    <div className="form wide">
      <Select {...labelled("startLevel")} options={LEVELS.slice(0, 3)} value={fields.startLevel} />
      <Select {...labelled("maximum")} options={LEVELS} value={fields.maximum} />
      <Select {...labelled("approvalFrom")} options={LEVELS.slice(1)} value={fields.approvalFrom} />
      <Select {...labelled("probation")} options={SWITCH} value={fields.probation} />
      <div className="several">
        {BAR_LEVELS.map((level) => (
          <Input
            key={level}
            name={`bar${level}`}
            label={`Level ${level} bar (%)`}
            type="number"
            min={0.1}
            max={99.9}
            step="any"
            defaultValue={fields[`bar${level}`]}
            required
          />
        ))}
        <p className="small muted">
          A cohort earns a level when the lower bound of its verified pass rate reaches the bar.
        </p>
      </div>
      {count("minDecided", 100)}
      <Input
        {...labelled("maxWeakShare")}
        type="number"
        min={0}
        max={1}
        step="any"
        defaultValue={fields.maxWeakShare}
      />
      {count("windowDays", 3650)}
      {count("staleDays", 3650)}
      <Input
        {...labelled("dailyBudgetUsd")}
        type="number"
        min={0}
        step="any"
        placeholder="None"
        defaultValue={fields.dailyBudgetUsd}
      />
      <div className="field whole">
        <label htmlFor="buckets">{POLICY_LABELS.modelBuckets}</label>
        <textarea
          id="buckets"
          name="modelBuckets"
          rows={2}
          defaultValue={fields.modelBuckets}
          aria-describedby="buckets-notes"
        />
        <span id="buckets-notes" className="small muted">
          {Policy.shape.modelBuckets.description}. One bucket a line, as “name = model, model”.
        </span>
      </div>
    </div>
  );
}
