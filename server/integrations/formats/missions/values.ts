import * as z from "zod";
import type { Severity } from "@/server/contract/fields";
import type { ReviewVerdict } from "@/server/contract/records/mission/checks";
import { formatTime, parseTime } from "@/server/lib/time";

// Models write these files, so a field may be absent, empty or spelled a little differently.
// A value of the wrong kind is still refused: guessing at it would be a silent misread.

function blank(value: unknown): unknown {
  return value === undefined || (typeof value === "string" && value.trim() === "") ? null : value;
}

function optional<Schema extends z.ZodType>(
  schema: Schema,
  tidy = (value: unknown) => value,
): z.ZodType<z.output<Schema> | null> {
  return z.preprocess((value) => (blank(value) === null ? null : tidy(value)), schema.nullable());
}

export const Word = optional(z.string().trim(), (value) =>
  typeof value === "object" ? value : String(value),
);
export const Figure = optional(z.number(), (value) => (typeof value === "string" ? Number(value) : value));
export const Flag = optional(z.union([z.boolean(), z.stringbool()]));

export const When = Word.transform((text, context) => {
  const time = readTime(text);
  if (text !== null && time === null)
    context.addIssue(`must be a time such as 2026-12-01T10:00:00Z, not "${text}"`);
  return time;
});

export function all<Item extends z.ZodType>(item: Item): z.ZodType<NonNullable<z.output<Item>>[]> {
  return optional(z.array(item)).transform((items) =>
    (items ?? []).filter((each) => each !== null && each !== undefined),
  );
}

export function named<Item extends z.ZodType>(item: Item): z.ZodType<[string, z.output<Item>][]> {
  return optional(z.record(z.string(), item)).transform((items) => Object.entries(items ?? {}));
}

/** Fields match in any letter case, with or without dashes and underscores. Others are ignored. */
export function shape<Fields extends z.ZodRawShape>(
  fields: Fields,
): z.ZodType<z.output<z.ZodObject<Fields>>> {
  const names = new Map(Object.keys(fields).map((name) => [squeezed(name), name]));
  return z.preprocess((value) => {
    const given = value ?? {};
    if (typeof given !== "object" || Array.isArray(given)) return given;
    const found = Object.entries(given).flatMap(([name, field]) => {
      const known = names.get(squeezed(name));
      return known ? [[known, field]] : [];
    });
    return {
      ...Object.fromEntries([...names.values()].map((name) => [name, null])),
      ...Object.fromEntries(found),
    };
  }, z.object(fields));
}

/** A section that may be absent as a whole. */
export function section<Fields extends z.ZodRawShape>(
  fields: Fields,
): z.ZodType<z.output<z.ZodObject<Fields>> | null> {
  return optional(shape(fields));
}

/** A sentence, or an object that holds one. */
const Sentence = z.preprocess((value) => {
  if (typeof value !== "object" || value === null) return value;
  const fields = value as Record<string, unknown>;
  return (
    fields.goal ??
    fields.title ??
    fields.description ??
    fields.summary ??
    fields.path ??
    JSON.stringify(value)
  );
}, Word);

export const Sentences = z.preprocess(
  (value) => (typeof value === "string" ? [value] : value),
  all(Sentence),
);

export function squeezed(name: string): string {
  return name.toLowerCase().replace(/[\s_-]/g, "");
}

/** These tools work in UTC, so that is the zone of a time that names none. */
export function readTime(text: string | null | undefined): string | null {
  if (!text) return null;
  const iso = text.trim().replace(/^(\d{4})[/.](\d\d)[/.](\d\d)/, "$1-$2-$3");
  const time = parseTime(iso) ?? parseTime(`${iso}Z`) ?? parseTime(`${iso}T00:00Z`);
  return time === null ? null : formatTime(time);
}

/** The date, and perhaps the time, in a name such as run-20260319-160838. */
export function timeIn(name: string): string | null {
  const [, year, month, day, hour = "00", minute = "00", second = "00"] =
    /(?:^|-)(20\d\d)-?(\d\d)-?(\d\d)(?:-(\d\d)(\d\d)(\d\d))?(?:-|$)/.exec(name) ?? [];
  return year ? readTime(`${year}-${month}-${day}T${hour}:${minute}:${second}`) : null;
}

/** Maps a source's word to ours. `words` lists, for each of ours, those that mean it. */
export function vocabulary<Ours extends string>(
  words: Record<Ours, string>,
): (word: string | null | undefined) => Ours | null {
  const pairs = Object.entries<string>(words).flatMap(([ours, theirs]) =>
    `${ours} ${theirs}`
      .trim()
      .split(" ")
      .map((word) => [squeezed(word), ours as Ours] as const),
  );
  const meanings = new Map(pairs);
  return (word) => {
    const lead = /[a-z][\w -]*/i.exec(word?.normalize("NFKC") ?? "")?.[0] ?? "";
    const parts = lead.split(" ");
    return (
      [3, 2, 1].map((length) => meanings.get(squeezed(parts.slice(0, length).join("")))).find(Boolean) ?? null
    );
  };
}

export const severityOf = vocabulary<Severity>({
  critical: "p0",
  high: "blocking blocker major p1",
  medium: "normal warning moderate p2",
  low: "note minor nit info non_blocking p3",
});

export const verdictOf = vocabulary<ReviewVerdict>({
  passed: "pass approved satisfied clean ok success",
  failed:
    "fail block blocked iterate changes_requested issues needs_revision rejected not_satisfied not_clean",
  escalated: "escalate",
  inconclusive: "error partial satisfied_with_limits",
  unavailable: "codex-unavailable",
  pending: "",
});
