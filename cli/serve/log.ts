import { format, stripVTControlCharacters } from "node:util";
import { badUsage } from "@/cli/failure";
import { rootMessage } from "@/db/database";
import { inert } from "@/server/contract/wording";
import { mask } from "@/server/lib/mask";

const LEVELS = ["error", "warn", "info"] as const;
type Level = (typeof LEVELS)[number];

const MESSAGE_LENGTH_MAX = 4_000;

let threshold = LEVELS.indexOf("warn");

/** From here on, whatever we, Next or a library write to the console is a line of the log. */
export function startLog(): void {
  const wanted = process.env.EWB_LOG_LEVEL?.trim().toLowerCase() || "warn";
  threshold = LEVELS.indexOf(wanted as Level);
  if (threshold < 0) throw badUsage(`EWB_LOG_LEVEL must be one of ${LEVELS.join(", ")}.`);
  for (const level of ["error", "warn"] as const) console[level] = (...parts) => log(level, fieldsOf(parts));
  // Next reports its progress with this, and standard output belongs to the result.
  console.log = (...parts) => log("info", fieldsOf(parts));
}

export function log(level: Level, fields: Fields): void {
  if (LEVELS.indexOf(level) <= threshold) process.stderr.write(`${logLine(level, fields)}\n`);
}

type Fields = { message: string } & Record<string, unknown>;

export function logLine(level: Level, fields: Fields): string {
  const line = { time: new Date().toISOString(), level, ...fields };
  return inert(
    JSON.stringify(line, (_, value) => (typeof value === "string" ? withoutSecrets(value) : value)),
  );
}

/** Of an error, only its first cause and where it was thrown: its other fields may hold a query's values. */
export function fieldsOf(parts: unknown[]): Fields {
  const error = parts.find((part) => part instanceof Error);
  const message = format(...parts.map((part) => (part instanceof Error ? rootMessage(part) : part)));
  const frames = error?.stack?.replace(error.message, "").match(/(?<=^ +at ).+/gm);
  return { message, stack: frames ?? undefined };
}

function withoutSecrets(text: string): string {
  // Next prints some errors as text that it has already formatted.
  const plain = stripVTControlCharacters(text).replace(/\nparams: .*/s, "");
  return mask(plain).slice(0, MESSAGE_LENGTH_MAX);
}
