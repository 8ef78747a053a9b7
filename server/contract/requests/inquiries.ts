import * as z from "zod";
import { Name, Time } from "@/server/contract/fields";
import { Moment } from "./query";

export const SearchQuery = z.object({
  ...Moment.shape,
  q: Name.trim().describe("A commit, a pull request, a link to either, an id, or part of a name"),
});
export type SearchQuery = z.output<typeof SearchQuery>;

export const ChangesQuery = z.object({
  ...Moment.shape,
  since: Time.describe("The earlier instant. The later one is at, or now"),
});
export type ChangesQuery = z.output<typeof ChangesQuery>;

export const SPANS = ["window", "allTime"] as const;
export type Span = (typeof SPANS)[number];

export const ComparisonQuery = z.object({
  ...Moment.shape,
  by: z.enum(["cohort", "model"]).default("cohort"),
  a: Name.describe("A cohort's id, or a model's name"),
  b: Name.describe("The other"),
  over: z.enum(SPANS).optional().describe("Default: the window, or all time where only that has enough"),
});
export type ComparisonQuery = z.output<typeof ComparisonQuery>;
