import { format, stripVTControlCharacters } from "node:util";
import { type DestinationStream, type Logger, pino, stdTimeFunctions } from "pino";
import { badUsage } from "@/cli/failure";
import { rootMessage } from "@/db/database";
import { inert } from "@/server/contract/wording";
import { mask } from "@/server/lib/mask";

const LEVELS = ["error", "warn", "info"];
const MESSAGE_LENGTH_MAX = 4_000;

type Fields = { message: string } & Record<string, unknown>;

export function createLog(destination: DestinationStream): Logger {
  const withoutSecretsIn = (line: string): string =>
    JSON.stringify(JSON.parse(line), (_, value) =>
      typeof value === "string" ? withoutSecrets(value) : value,
    );
  return pino(
    {
      level: "warn",
      base: null,
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
      hooks: { streamWrite: (line) => `${inert(withoutSecretsIn(line))}\n` },
    },
    destination,
  );
}

export const log = createLog(process.stderr);

/** From here on, whatever we, Next or a library write to the console is a line of the log. */
export function startLog(): void {
  const wanted = process.env.EWB_LOG_LEVEL?.trim().toLowerCase() || "warn";
  if (!LEVELS.includes(wanted)) throw badUsage(`EWB_LOG_LEVEL must be one of ${LEVELS.join(", ")}.`);
  log.level = wanted;
  for (const level of ["error", "warn"] as const)
    console[level] = (...parts) => log[level](toLogFields(parts));
  // Next reports its progress with this, and standard output belongs to the result.
  console.log = (...parts) => log.info(toLogFields(parts));
}

/** Of an error, only its first cause and where it was thrown: its other fields may hold a query's values. */
export function toLogFields(parts: unknown[]): Fields {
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
