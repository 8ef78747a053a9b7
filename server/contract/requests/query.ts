import * as z from "zod";
import { Name, oneOf, ProjectKey, SEVERITIES, Storable, Time } from "@/server/contract/fields";
import { PAGE_ROWS_MAX } from "@/server/contract/limits";
import { CHANGE_VERDICTS, MEASURES, OUTCOME_CLASSES } from "@/server/contract/outcome";
import { SHORTFALLS } from "@/server/contract/records/mission/state";

const FRESHNESS = ["fresh", "stale"] as const;
const OUTCOME_FILTERS = [...OUTCOME_CLASSES, ...MEASURES, "included", "excluded"] as const;

function wholeNumber(min: number, max: number): z.ZodType<number> {
  return z.coerce.number().int().min(min).max(max);
}

/** Which projects, and when. */
export const Moment = z.object({
  project: ProjectKey.optional(),
  at: Time.optional().describe("A past instant: only what was known then"),
  asOf: Time.optional().describe("The clock for the rules of time, such as freshness. Default: at"),
});
export type Moment = z.output<typeof Moment>;

export const Filters = z.object({
  resource: Name.optional(),
  mission: Name.optional(),
  capability: Name.optional(),
  agent: Name.optional(),
  model: Name.optional(),
  state: Name.toLowerCase().optional().describe("Each list has states of its own"),
  severity: oneOf(SEVERITIES).optional(),
  level: wholeNumber(0, 5).optional().describe("A cohort's ceiling"),
  since: Time.optional(),
  until: Time.optional(),
  freshness: oneOf(FRESHNESS).optional(),
  gaps: oneOf(SHORTFALLS).optional().describe("Whether a mission lacks a goal or an output"),
  debt: oneOf(SHORTFALLS).optional().describe("Whether a mission has open debt"),
  q: Name.trim().optional().describe("Part of a name, an id or a commit"),
  cohort: Name.optional().describe("A cohort's id"),
  outcome: z
    .enum(OUTCOME_FILTERS)
    .optional()
    .describe("With cohort or since: one attempt for each outcome so counted"),
  verdict: z
    .enum(CHANGE_VERDICTS)
    .optional()
    .describe("With cohort or since: one attempt for each change that the overview counts so"),
  span: z.enum(["window"]).optional().describe("With outcome: only those in the cohort's window"),
  subject: Name.optional().describe("Only what is about the item with this id"),
});
export type Filters = z.output<typeof Filters>;
export type FilterName = keyof Filters;

export const FILTER_NAMES = Object.keys(Filters.shape) as FilterName[];

export const ListQuery = z.object({
  ...Moment.shape,
  ...Filters.shape,
  sort: Name.optional().describe("One of the list's orders. A leading - reverses it"),
  limit: wholeNumber(1, PAGE_ROWS_MAX).optional().describe("Default: 50"),
  cursor: Storable.max(8192)
    .optional()
    .describe("A reply's nextCursor. It carries the query and the snapshot"),
});
export type ListQuery = z.output<typeof ListQuery>;

export const ReportQuery = z.object({
  ...Moment.shape,
  since: Time.optional().describe("Where a summary starts, and a briefing's decisions"),
  until: Time.optional().describe("Where a summary ends"),
  format: z.enum(["json", "markdown"]).default("json"),
});

/** A form sends its empty fields too, and an unescaped + in a time's offset arrives as a space. */
export function givenParameters(
  parameters: Iterable<[string, string | string[] | undefined]>,
): Record<string, string> {
  const given = [...parameters].flatMap(([name, value]) => {
    const text = (Array.isArray(value) ? value.at(-1) : value)?.trim();
    const time = ["at", "asOf", "since", "until"].includes(name);
    return text
      ? [[name, time ? text.replace(/(:\d\d(?::\d\d)(?:\.\d+)?) (\d\d:?\d\d)$/, "$1+$2") : text]]
      : [];
  });
  return Object.fromEntries(given);
}

export const UpdatesQuery = z.object({
  project: Moment.shape.project,
  since: Time.describe("A reply's watermark"),
});
