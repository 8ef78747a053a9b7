import type * as z from "zod";
import { JSON_DEPTH_MAX, REQUEST_OBJECTS_MAX } from "./limits";
import { Problem } from "./problem";

/** Checks input against a schema, and refuses it with the place and the fix. */
export function parseInput<Schema extends z.ZodType>(
  schema: Schema,
  input: unknown,
  index?: number,
): z.output<Schema> {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  // Zod's fast path is lost once an error map is passed, so the wording takes a second pass.
  const [issue] = schema.safeParse(input, { error: wording }).error?.issues ?? [];
  const path = [
    ...(issue?.path ?? []),
    ...(issue?.code === "unrecognized_keys" ? issue.keys.slice(0, 1) : []),
  ];
  const field = path.map(String).join(".").slice(0, 200);
  throw invalid(`${field || "the value"} ${issue?.message}`, field, index);
}

export function invalid(complaint: string, field: string, index?: number): Problem {
  const detail = index === undefined ? `${complaint}.` : `Record ${index}: ${complaint}.`;
  return new Problem("invalid_input", detail, { index, field: field || undefined });
}

export function parseJson(text: string, index?: number): unknown {
  countObjects(text, index);
  return parseCounted(text, index);
}

/** A `parseJson` for the texts of one request, which share its limit on objects and lists. */
export function requestParser(): typeof parseJson {
  let objects = 0;
  return (text, index) => {
    objects += countObjects(text, index);
    if (objects <= REQUEST_OBJECTS_MAX) return parseCounted(text, index);
    throw new Problem(
      "limit_exceeded",
      `A request may hold ${REQUEST_OBJECTS_MAX} objects and lists. Split this one.`,
    );
  };
}

function parseCounted(text: string, index: number | undefined): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw invalid(`the JSON is malformed or cut off (${(error as Error).message})`, "", index);
  }
}

/** Counts objects and lists before any is built, and refuses those that nest too deep. */
function countObjects(text: string, index: number | undefined): number {
  let count = 0;
  let depth = 0;
  for (let at = 0; at < text.length; at++) {
    const char = text[at];
    if (char === '"') at = endOfString(text, at);
    else if (char === "]" || char === "}") depth--;
    else if (char === "[" || char === "{") {
      count++;
      if (++depth <= JSON_DEPTH_MAX) continue;
      throw new Problem("limit_exceeded", `The JSON nests deeper than the limit of ${JSON_DEPTH_MAX}.`, {
        index,
      });
    }
  }
  return count;
}

/** The place of the next quote that no backslash escapes. */
function endOfString(text: string, start: number): number {
  for (let at = text.indexOf('"', start + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let before = at - 1;
    while (text[before] === "\\") before--;
    if ((at - before) % 2 === 1) return at;
  }
  return text.length;
}

function wording(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case "invalid_type":
      return issue.input === undefined ? "is missing" : `must be of type ${issue.expected}`;
    case "invalid_value":
      return `must be one of ${issue.values.join(", ")}, not ${JSON.stringify(issue.input)?.slice(0, 60)}`;
    case "invalid_union":
      return "options" in issue && Array.isArray(issue.options)
        ? `must be one of ${issue.options.join(", ")}`
        : "has none of the forms that it may take";
    case "unrecognized_keys":
      return "is not a known field; check its spelling, or remove it";
    case "too_small":
      return `must be ${issue.inclusive ? "at least" : "more than"} ${issue.minimum}${unit(issue.origin)}`;
    case "too_big":
      return `must be ${issue.inclusive ? "at most" : "less than"} ${issue.maximum}${unit(issue.origin)}`;
    default:
      return undefined;
  }
}

function unit(origin: string): string {
  return { string: " characters long", array: " items long" }[origin] ?? "";
}
