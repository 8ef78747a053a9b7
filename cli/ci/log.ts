// The runner of GitHub Actions reads commands from both streams of a step.

import { plainLines } from "@/cli/output";
import { isInActions } from "./event";

export type Annotation = {
  level: "error" | "warning" | "notice";
  message: string;
  title?: string;
  file?: string;
  line?: number;
};

const TITLE_LENGTH_MAX = 255;
const MESSAGE_LENGTH_MAX = 4_000;

/**
 * A command is a line that starts with `::`, or that has `##[` anywhere.
 * One character of each is spelled as JSON does, so that JSON reads back the same.
 */
export function withoutCommands(text: string): string {
  if (!isInActions()) return text;
  return text.replace(/^([^\S\n]*):(?=:)/gm, "$1\\u003a").replaceAll("##[", "#\\u0023[");
}

export function toCommand({ level, message, title, file, line }: Annotation): string {
  const encode = (text: string, special: RegExp): string =>
    plainLines(text).replace(special, encodeURIComponent);
  const properties = Object.entries({ file, line, title: title && shorten(title, TITLE_LENGTH_MAX) })
    .filter(([, value]) => value)
    .map(([name, value]) => `${name}=${encode(String(value), /[%\n:,]/g)}`);
  return `::${`${level} ${properties.join(",")}`.trim()}::${encode(shorten(message, MESSAGE_LENGTH_MAX), /[%\n]/g)}\n`;
}

/** For what a person should know of, though nothing failed. */
export function notify(message: string): void {
  process.stderr.write(
    isInActions() ? toCommand({ level: "notice", message }) : `notice: ${plainLines(message)}\n`,
  );
}

function shorten(text: string, length: number): string {
  const shown = plainLines(text);
  return shown.length > length ? `${shown.slice(0, length - 1)}…` : shown;
}
