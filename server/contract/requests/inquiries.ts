import * as z from "zod";
import { Name, Time, Zone } from "@/server/contract/fields";
import { ListQuery, Moment } from "./query";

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

export const OverviewQuery = z.object({
  ...Moment.shape,
  since: Time.optional().describe("Where the period starts. Default: on Monday, three weeks before its last"),
  until: Time.optional().describe("Where it ends. Default: at, or now"),
  zone: Zone.default("UTC").describe("The time zone in which a week begins on Monday"),
  limit: ListQuery.shape.limit.describe("How many set-ups, the busiest first. Default: 20"),
});
export type OverviewQuery = z.output<typeof OverviewQuery>;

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
