// The parts of a report, from which its page, its Markdown and its message in a chat are drawn.

import type { Block } from "@/server/contract/records/mission/document";

export type Cell = string | number | boolean | null | undefined;

export function shown(value: Cell): string {
  if (typeof value === "boolean") return value ? "yes" : "no";
  return value === null || value === undefined ? "unknown" : String(value);
}

export function heading(title: string, level: 2 | 3 = 2): Block {
  return { block: "heading", text: title, level };
}

export function text(sentence: string): Block {
  return { block: "text", text: sentence };
}

/** With no items, the sentence that says why, or else nothing. */
export function list(items: string[], otherwise?: string): Block[] {
  if (items.length > 0) return [{ block: "list", items: items.map((item) => ({ text: item })) }];
  return otherwise ? [text(otherwise)] : [];
}

export function table(columns: string[], rows: Cell[][], otherwise?: string): Block[] {
  if (rows.length > 0) return [{ block: "table", columns, rows: rows.map((row) => row.map(shown)) }];
  return otherwise ? [text(otherwise)] : [];
}

/** A heading with nothing under it is left out. */
export function section(title: string, blocks: Block[], level: 2 | 3 = 2): Block[] {
  return blocks.length > 0 ? [heading(title, level), ...blocks] : [];
}
