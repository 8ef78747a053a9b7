import { visit } from "jsonc-parser";
import { parseInput, parseJson } from "@/server/contract/parse";
import { Problem } from "@/server/contract/problem";
import { type EvidenceInput, EvidenceRecord, withPlainType } from "@/server/contract/records/record";
import { parseJsonFile } from "./json";
import { decodeText, type Reading, type SourceFile, unreadable } from "./reading";

type Values = { values: unknown[]; lineOf(index: number): number };

/** Reads records as NDJSON, a JSON array or one JSON object. A record with no project gets `project`. */
export function readEvidence(file: SourceFile, project?: string): Reading {
  const text = decodeText(file);
  const { values, lineOf } = isLineDelimited(text)
    ? parseLines(file.path, text)
    : parseDocument(file.path, text);
  if (values.length === 0) throw unreadable(file.path, "the file holds no records.");

  const records = values.map((value, index) =>
    atLine(
      file.path,
      () => lineOf(index),
      () => checked(value, project),
    ),
  );
  return { records, notes: [], placeOf: (index) => `${file.path}:${lineOf(index)}` };
}

function checked(value: unknown, project: string | undefined): EvidenceInput {
  if (typeof value !== "object" || value === null || Array.isArray(value)) {
    throw new Problem("invalid_input", "a record must be a JSON object.");
  }
  const record = { ...withPlainType(value), project: (value as { project?: unknown }).project ?? project };
  if (record.project === undefined) {
    throw new Problem("invalid_input", "project is missing; put it in the record, or pass --project.");
  }
  parseInput(EvidenceRecord, record);
  return record as EvidenceInput;
}

/** The opening line of an indented object is a lone brace, and an array opens with a bracket. */
function isLineDelimited(text: string): boolean {
  return !/^\s*(?:\[|\{[ \t]*[\r\n])/.test(text) && !isOneObject(text);
}

function isOneObject(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

function parseLines(path: string, text: string): Values {
  const values: unknown[] = [];
  const lines: number[] = [];
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    // Trimming also drops the byte order mark of a file that was appended to another.
    const json = line.trim();
    if (!json) continue;
    values.push(
      atLine(
        path,
        () => index + 1,
        () => parseJson(json),
      ),
    );
    lines.push(index + 1);
  }
  return { values, lineOf: (index) => lines[index] ?? 1 };
}

function parseDocument(path: string, text: string): Values {
  const document = parseJsonFile(path, text);
  const values = Array.isArray(document) ? document : [document];
  return { values, lineOf: (index) => recordLines(text, Array.isArray(document) ? 1 : 0)[index] ?? 1 };
}

// JSON.parse tells no lines, so this reads the text again, and only for a message.
function recordLines(text: string, recordDepth: number): number[] {
  const lines: number[] = [];
  let depth = 0;
  const begin = (line: number, deeper: number): undefined => {
    if (depth === recordDepth) lines.push(line + 1);
    depth += deeper;
  };
  const end = (): void => void depth--;
  visit(text, {
    onObjectBegin: (_offset, _length, line) => begin(line, 1),
    onArrayBegin: (_offset, _length, line) => begin(line, 1),
    onLiteralValue: (_value, _offset, _length, line) => begin(line, 0),
    onObjectEnd: end,
    onArrayEnd: end,
  });
  return lines;
}

function atLine<Value>(path: string, line: () => number, read: () => Value): Value {
  try {
    return read();
  } catch (error) {
    throw error instanceof Problem ? unreadable(path, error.message, line()) : error;
  }
}
