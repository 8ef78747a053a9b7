import type * as z from "zod";
import { listOf, Name, RECORD_FIELDS, Text } from "@/server/contract/fields";

/** A value that a source may not know. */
export function maybe<Schema extends z.ZodType>(schema: Schema): z.ZodDefault<z.ZodNullable<Schema>> {
  return schema.nullable().default(null);
}

export function many<Item extends z.ZodType>(item: Item): z.ZodDefault<z.ZodArray<Item>> {
  return listOf(item).default([]);
}

export const Stated = maybe(Name).describe("The source's own word, before it was mapped to one of ours");

/** What every part of a mission has. The latest record of a type and key stands. */
export const PART_FIELDS = {
  ...RECORD_FIELDS,
  mission: Name,
  key: Name,
  file: maybe(Text).describe("The file that it was read from"),
};
