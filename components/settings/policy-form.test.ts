import { expect, test } from "vitest";
import { DEFAULT_POLICY } from "@/server/contract/policy";
import { policyChange, policyFields } from "./policy-form";

const shown = policyFields({
  ...DEFAULT_POLICY,
  dailyBudgetUsd: 5,
  modelBuckets: [{ name: "a=b", models: ["c,d"] }],
});

function change(typed: Record<string, string>) {
  const form = new FormData();
  for (const [name, value] of Object.entries({ ...shown, ...typed })) form.set(name, value);
  return policyChange(form, shown);
}

test.each([
  [{}, {}],
  [
    { maximum: "3", probation: "off" },
    { maximum: 3, probation: false },
  ],
  [{ bar2: "57.1" }, { bars: { ...DEFAULT_POLICY.bars, 2: 0.571 } }],
  [{ dailyBudgetUsd: " " }, { dailyBudgetUsd: null }],
  [{ dailyBudgetUsd: "0" }, { dailyBudgetUsd: 0 }],
  [
    { modelBuckets: "\r\n small=s:1,  s:2,\r\n" },
    { modelBuckets: [{ name: "small", models: ["s:1", "s:2"] }] },
  ],
])("typing %j changes %j, and nothing else", (typed, changed) => {
  expect(change(typed)).toEqual(changed);
});

test.each([
  [{ maximum: "" }, "Maximum is empty or out of range."],
  [{ dailyBudgetUsd: "1,5" }, "Daily budget (USD) is empty or out of range."],
  [{ bar2: "0.7" }, "Bars are percentages: write 70, not 0.7."],
  [{ bar2: "99" }, "Bars must not fall as levels rise."],
  [{ modelBuckets: "a = b\nc, d" }, "Line 2 of the model buckets must read"],
  [{ modelBuckets: "a = m\nb = m" }, "Model buckets name a model twice"],
])("typing %j is refused", (typed, message) => {
  expect(() => change(typed)).toThrow(message);
});
