// Everything is printed through here, so that no text from outside can steer the terminal.

import { inert } from "@/server/contract/wording";

/** Outside text as one harmless line. */
export function plain(text: string): string {
  return inert(text.replace(/\r?\n|\t/g, " "));
}

export function plainLines(text: string): string {
  return text.split(/\r?\n/).map(plain).join("\n");
}

/** Results, one line for each argument. */
export function print(...lines: string[]): void {
  for (const line of lines) process.stdout.write(`${plain(line)}\n`);
}

/** Progress and warnings, one line for each argument. */
export function warn(...lines: string[]): void {
  for (const line of lines) process.stderr.write(`${plain(line)}\n`);
}

/** What `plain` spells out is spelled as JSON does, so the value reads back the same. */
export function printJson(value: unknown, indent = 2): void {
  process.stdout.write(`${plainLines(JSON.stringify(value, null, indent))}\n`);
}

/** The value under `--json`, and otherwise the lines. */
export function printResult(options: { json?: boolean }, value: unknown, ...lines: string[]): void {
  if (options.json) printJson(value);
  else print(...lines);
}

/** Lines of aligned columns, headed by the keys. */
export function table(rows: Record<string, string | number>[]): string[] {
  const headers = Object.keys(rows[0] ?? {});
  const cells = [headers, ...rows.map((row) => headers.map((header) => plain(String(row[header]))))];
  const widths = headers.map((_, column) => Math.max(...cells.map((line) => line[column]?.length ?? 0)));
  return cells.map((line) =>
    line
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join("  ")
      .trimEnd(),
  );
}
