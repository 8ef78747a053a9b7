import { parseInput, requestParser } from "@/server/contract/parse";
import { Problem } from "@/server/contract/problem";
import { type EvidenceInput, EvidenceRecord, withPlainType } from "@/server/contract/records/record";
import { type OnItem, visitItems } from "./json";
import { decodeText, type Reading, type SourceFile, unreadable } from "./reading";

/**
 * Reads records as NDJSON, a JSON array or one JSON object. A record with no project gets `project`.
 * Each is checked before the next is parsed, so a large file of something else is refused at its start.
 */
export function readEvidence(file: SourceFile, project?: string): Reading {
  const text = decodeText(file);
  const records: EvidenceInput[] = [];
  const lines: number[] = [];
  const add: OnItem = (json, line) => {
    try {
      records.push(checked(requestParser()(json), project));
      lines.push(line);
    } catch (error) {
      throw error instanceof Problem ? unreadable(file.path, error.message, line) : error;
    }
  };
  if (isDocument(text)) visitItems(file.path, text, add);
  else visitLines(text, add);
  if (records.length === 0) throw unreadable(file.path, "the file holds no records.");
  return { records, notes: [], placeOf: (index) => `${file.path}:${lines[index]}` };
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

/** An array opens with a bracket, and an indented object with a lone brace. Only NDJSON has `{` on the line after `}`. */
function isDocument(text: string): boolean {
  if (/^\s*(?:\[|\{[ \t]*[\r\n])/.test(text)) return true;
  return /^\s*\{/.test(text) && !/\}[ \t]*[\r\n]\s*\{/.test(text);
}

function visitLines(text: string, onItem: OnItem): void {
  let line = 0;
  for (const [whole] of text.matchAll(/[^\r\n]*(?:\r\n?|\n|$)/g)) {
    line++;
    // Trimming also drops the byte order mark of a file that was appended to another.
    const json = whole.trim();
    if (json) onItem(json, line);
  }
}
