import { invalid } from "@/server/contract/parse";
import { POLICY_LABELS, Policy } from "@/server/contract/policy";

export const BAR_LEVELS = [2, 3, 4, 5] as const;

/** The policy as the form's fields hold it. */
export function policyFields({
  bars,
  probation,
  dailyBudgetUsd,
  modelBuckets,
  ...numbers
}: Policy): Record<string, string> {
  return {
    ...Object.fromEntries(Object.entries(numbers).map(([name, value]) => [name, String(value)])),
    ...Object.fromEntries(BAR_LEVELS.map((level) => [`bar${level}`, String(tidy(bars[level] * 100))])),
    probation: probation ? "on" : "off",
    dailyBudgetUsd: String(dailyBudgetUsd ?? ""),
    modelBuckets: modelBuckets.map(({ name, models }) => `${name} = ${models.join(", ")}`).join("\n"),
  };
}

/** What was changed from the fields as they were shown. What the form cannot spell exactly stays as it is. */
export function policyChange(form: FormData, shown: Record<string, unknown>): Partial<Policy> {
  const text = (name: string): string =>
    String(form.get(name) ?? "")
      .replaceAll("\r\n", "\n")
      .trim();
  const number = (name: string): number => (text(name) ? Number(text(name)) : Number.NaN);
  const readers: Partial<Record<keyof Policy, () => unknown>> = {
    bars: () => Object.fromEntries(BAR_LEVELS.map((level) => [level, parseShare(number(`bar${level}`))])),
    probation: () => text("probation") === "on",
    dailyBudgetUsd: () => (text("dailyBudgetUsd") ? number("dailyBudgetUsd") : null),
    modelBuckets: () => parseBuckets(text("modelBuckets")),
  };
  const changed = (Object.keys(POLICY_LABELS) as (keyof Policy)[]).filter((name) =>
    (name === "bars" ? BAR_LEVELS.map((level) => `bar${level}`) : [name]).some(
      (field) => text(field) !== shown[field],
    ),
  );
  return Object.fromEntries(
    changed.map((name) => {
      const { data, error } = Policy.shape[name].safeParse((readers[name] ?? number)(name));
      const [issue] = error?.issues ?? [];
      if (issue)
        throw invalid(
          `${POLICY_LABELS[name]} ${issue.code === "custom" ? issue.message : "is empty or out of range"}`,
          name,
        );
      return [name, data];
    }),
  );
}

/** The API and the command give bars as fractions, and one typed here would let any agent rise. */
function parseShare(percent: number): number {
  if (percent > 0 && percent < 1)
    throw invalid(`Bars are percentages: write ${tidy(percent * 100)}, not ${percent}`, "bars");
  return tidy(percent / 100);
}

function parseBuckets(text: string): Policy["modelBuckets"] {
  return text.split("\n").flatMap((line, index) => {
    if (!line.trim()) return [];
    const [name = "", list = "", ...rest] = line.split("=").map((part) => part.trim());
    const models = list.split(",").flatMap((model) => model.trim() || []);
    if (!name || models.length === 0 || rest.length > 0)
      throw invalid(`Line ${index + 1} of the model buckets must read “name = model, model”`, "modelBuckets");
    return [{ name, models }];
  });
}

/** Drops the noise of binary fractions: 0.07 × 100 is not 7. */
function tidy(value: number): number {
  return Number(value.toPrecision(12));
}
