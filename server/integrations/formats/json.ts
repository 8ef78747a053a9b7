import { printParseErrorCode, visit } from "jsonc-parser";
import type * as z from "zod";
import { parseInput, parseJson } from "@/server/contract/parse";
import { Problem } from "@/server/contract/problem";
import { decodeText, type SourceFile, unreadable } from "./reading";

/** Reads a JSON file against a schema. A refusal names the file and the field. */
export function readJson<Schema extends z.ZodType>(schema: Schema, file: SourceFile): z.output<Schema> {
  const value = parseJsonFile(file.path, decodeText(file));
  try {
    return parseInput(schema, value);
  } catch (error) {
    throw error instanceof Problem ? unreadable(file.path, error.message) : error;
  }
}

export function parseJsonFile(path: string, text: string): unknown {
  if (!text.trim()) throw unreadable(path, "the file is empty.");
  try {
    return parseJson(text);
  } catch (error) {
    const { code, message } = error as Problem;
    throw code === "invalid_input" ? malformed(path, text) : unreadable(path, message);
  }
}

/** JSON.parse tells no line, so this reads the text again. */
function malformed(path: string, text: string): Problem {
  const complaint = "the JSON is malformed or cut off";
  try {
    const onError: Parameters<typeof visit>[1]["onError"] = (code, _offset, _length, line, column) => {
      const cause = printParseErrorCode(code)
        .replace(/\B[A-Z]/g, " $&")
        .toLowerCase();
      throw unreadable(path, `${complaint} (${cause}, column ${column + 1}).`, line + 1);
    };
    visit(text, { onError }, { disallowComments: true });
    return unreadable(path, `${complaint}.`);
  } catch (problem) {
    return problem as Problem;
  }
}
