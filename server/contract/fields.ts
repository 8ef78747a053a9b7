import { Cron } from "croner";
import * as z from "zod";
import { formatTime, parseDuration, parseTime } from "@/server/lib/time";
import { findZone } from "@/server/lib/zone";
import { CHANGED_FILES_MAX, LIST_LENGTH_MAX, NAME_LENGTH_MAX, TEXT_BYTES_MAX } from "./limits";

/** PostgreSQL stores neither a NUL nor half of a surrogate pair. */
export const Storable = z
  .string()
  .refine((text) => !text.includes("\0"), "has a NUL character; remove it")
  .refine((text) => !/\p{Surrogate}/u.test(text), "has half of a Unicode surrogate pair; remove it");

export const Name = Storable.min(1, "is empty").max(
  NAME_LENGTH_MAX,
  `is over the limit of ${NAME_LENGTH_MAX} characters`,
);

export const Text = Storable.refine(
  (text) => text.length * 3 <= TEXT_BYTES_MAX || new TextEncoder().encode(text).length <= TEXT_BYTES_MAX,
  `is over the limit of ${TEXT_BYTES_MAX / 1024} KiB; send long output as the payload`,
);

export const ProjectKey = z
  .string()
  .toLowerCase()
  .regex(/^[a-z0-9][a-z0-9._-]{0,63}$/, "must be 1 to 64 letters, digits, dots, dashes or underscores");

export const Zone = z.string().transform((name, context) => {
  const zone = findZone(name);
  if (!zone) context.addIssue("must name a time zone, such as Europe/Berlin or UTC");
  return zone ?? z.NEVER;
});

export const Time = z
  .string()
  .transform((text, context) => {
    const time = parseTime(text);
    if (time !== null) return formatTime(time);
    context.addIssue(
      "must be a real date and time with its zone, between 1970 and 2255, such as 2026-12-01T10:00:00Z",
    );
    return z.NEVER;
  })
  .meta({ format: "date-time" });

export const Duration = Name.refine(
  (text) => parseDuration(text) !== null,
  "must be an ISO 8601 duration from a second to 100 years, such as PT6H or P7D",
);

export const Cadence = Name.refine(recurs, "must be a cron expression that recurs, such as 0 * * * *");

export const Commit = Name.trim().toLowerCase().min(1, "is empty");
export const Count = z.int32().nonnegative();
export const Ordinal = z.int32().positive();
export const Level = z.int().min(0).max(5);

/** One of a fixed set of lower-case words, read in any letter case. */
export function oneOf<const Words extends readonly [string, ...string[]]>(
  words: Words,
): z.ZodType<Words[number], string> {
  return z.string().trim().toLowerCase().pipe(z.enum(words)).meta({ enum: words });
}

export function listOf<Item extends z.ZodType>(item: Item): z.ZodArray<Item> {
  return z.array(item).max(LIST_LENGTH_MAX, `has more than the limit of ${LIST_LENGTH_MAX} items`);
}

export const SEVERITIES = ["critical", "high", "medium", "low"] as const;
export type Severity = (typeof SEVERITIES)[number];
export const Severity = oneOf(SEVERITIES);

/** Lower is graver. */
export function severityRank(severity: Severity): number {
  return SEVERITIES.indexOf(severity);
}

export const Link = z.strictObject({ kind: Name, ref: Name.nullish(), url: Text.nullish() });
export type Link = z.output<typeof Link>;

/** The fields that every record has. */
export const RECORD_FIELDS = {
  project: ProjectKey,
  id: Name,
  occurredAt: Time,
  mission: Name.nullish(),
  links: listOf(Link).nullish(),
  payload: Storable.nullish(),
};

export const CHANGED_FILES_FIELDS = {
  changedFiles: z
    .array(Text)
    .max(
      CHANGED_FILES_MAX,
      `has more than the limit of ${CHANGED_FILES_MAX} items; count the rest in filesLeftOut`,
    )
    .nullish()
    .describe("The files that were changed"),
  filesLeftOut: Count.nullish().describe(
    "How many more were changed. Any of them may be one that a goal protects",
  ),
};

function recurs(pattern: string): boolean {
  try {
    return new Cron(pattern, { timezone: "UTC" }).nextRuns(2).length === 2;
  } catch {
    return false;
  }
}
