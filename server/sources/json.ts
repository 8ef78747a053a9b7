import type { z } from "zod";
import { parseInput, parseJson } from "@/server/evidence/parse";
import { Problem } from "@/server/evidence/problem";
import { type SourceFile, textOf, unreadable } from "./reading";

/** Reads a JSON file against a schema. A refusal names the file and the field. */
export function readJson<Schema extends z.ZodType>(schema: Schema, file: SourceFile): z.output<Schema> {
  const text = textOf(file);
  try {
    return parseInput(schema, parseJson(text));
  } catch (error) {
    throw error instanceof Problem ? unreadable(file.path, error.message) : error;
  }
}
