import { type JSONVisitor, printParseErrorCode, visit } from "jsonc-parser";
import type * as z from "zod";
import { JSON_DEPTH_MAX } from "@/server/contract/limits";
import { parseInput, parseJson } from "@/server/contract/parse";
import { Problem } from "@/server/contract/problem";
import { decodeText, type SourceFile, unreadable } from "./reading";

export type OnItem = (json: string, line: number) => void;

const MALFORMED = "the JSON is malformed or cut off";

/** Reads a JSON file against a schema. A refusal names the file and the field. */
export function readJson<Schema extends z.ZodType>(schema: Schema, file: SourceFile): z.output<Schema> {
  const value = parseJsonFile(file.path, decodeText(file));
  try {
    return parseInput(schema, value);
  } catch (error) {
    throw error instanceof Problem ? unreadable(file.path, error.message) : error;
  }
}

function parseJsonFile(path: string, text: string): unknown {
  if (!text.trim()) throw unreadable(path, "the file is empty.");
  try {
    return parseJson(text);
  } catch (error) {
    const { code, message } = error as Problem;
    throw code === "invalid_input" ? malformed(path, text) : unreadable(path, message);
  }
}

/** Hands over the text of each item of an array, or of a lone value, before it reads the next. */
export function visitItems(path: string, text: string, onItem: OnItem): void {
  const itemDepth = /^\s*\[/.test(text) ? 1 : 0;
  let depth = 0;
  let start = { offset: 0, line: 0 };
  const begin = (offset: number, _length: number, line: number): undefined => {
    if (depth === itemDepth) start = { offset, line: line + 1 };
    if (++depth > JSON_DEPTH_MAX)
      throw unreadable(path, `the JSON nests deeper than the limit of ${JSON_DEPTH_MAX}.`, line + 1);
  };
  const end = (offset: number, length: number): void => {
    if (--depth === itemDepth) onItem(text.slice(start.offset, offset + length), start.line);
  };
  visitStrictly(path, text, {
    onObjectBegin: begin,
    onArrayBegin: begin,
    onObjectEnd: end,
    onArrayEnd: end,
    onLiteralValue: (_value, offset, length, line) => {
      if (depth === itemDepth) onItem(text.slice(offset, offset + length), line + 1);
    },
  });
}

/** JSON.parse tells no line, so this reads the text again. */
function malformed(path: string, text: string): Problem {
  try {
    visitStrictly(path, text, {});
    return unreadable(path, `${MALFORMED}.`);
  } catch (problem) {
    return problem as Problem;
  }
}

function visitStrictly(path: string, text: string, visitor: JSONVisitor): void {
  const onError: JSONVisitor["onError"] = (code, _offset, _length, line, column) => {
    const cause = printParseErrorCode(code)
      .replace(/\B[A-Z]/g, " $&")
      .toLowerCase();
    throw unreadable(path, `${MALFORMED} (${cause}, column ${column + 1}).`, line + 1);
  };
  visit(text, { ...visitor, onError }, { disallowComments: true });
}
