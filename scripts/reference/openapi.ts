import { readFileSync } from "node:fs";
import { ENDPOINTS } from "@/app/api/v1/endpoints";
import { openApiDocument } from "@/app/api/v1/openapi";
import { packagePath } from "@/db/package";
import { type Field, fieldsOf, type Schema, valuesOf } from "./fields";

type Content = { content?: Record<string, { schema: Schema }> };
type Operation = {
  summary: string;
  parameters: { name: string; in: string; required: boolean; description?: string; schema: Schema }[];
  requestBody?: Content;
  responses: Record<string, Content>;
};
export type Document = {
  paths: Record<string, Record<string, Operation>>;
  components: { schemas: Record<string, Schema> };
};

export const SAVED_DOCUMENT = "test/fixtures/openapi.json";

const UPPER_LIMITS = ["maximum", "exclusiveMaximum", "maxLength", "maxItems"] as const;
const LOWER_LIMITS = ["minimum", "exclusiveMinimum", "minLength", "minItems"] as const;

export function presentDocument(): Document {
  return JSON.parse(JSON.stringify(openApiDocument(ENDPOINTS)));
}

export function savedDocument(): Document {
  return JSON.parse(readFileSync(packagePath(SAVED_DOCUMENT), "utf8"));
}

/** One line for each operation and each named schema. Fully indented, it would have twenty thousand. */
export function textOf(value: unknown, depth = 0): string {
  if (depth === 3 || value?.constructor !== Object) return JSON.stringify(value);
  const indent = "  ".repeat(depth);
  const members = Object.entries(value).map(
    ([name, each]) => `${indent}  ${JSON.stringify(name)}: ${textOf(each, depth + 1)}`,
  );
  return `{\n${members.join(",\n")}\n${indent}}`;
}

/** What would break a client of the earlier document. A new route, reply field, reply word or optional input does not. */
export function breakingChanges(earlier: Document, later: Document): string[] {
  return Object.entries(earlier.paths).flatMap(([path, operations]) =>
    Object.entries(operations).flatMap(([method, before]) => {
      const route = `${method.toUpperCase()} ${path}`;
      const after = later.paths[path]?.[method];
      if (!after) return [`${route} is gone`];
      const compare = (part: (operation: Operation) => Schema, faultOf: Fault): string[] =>
        faultsBetween(
          fieldsOf(part(before), earlier.components.schemas),
          fieldsOf(part(after), later.components.schemas),
          faultOf,
        );
      return [...compare(inputOf, inputFault), ...compare(repliesOf, replyFault)].map(
        (each) => `${route}: ${each}`,
      );
    }),
  );
}

type Fault = (before: Field | undefined, after: Field) => string | null;

function faultsBetween(before: Map<string, Field>, after: Map<string, Field>, faultOf: Fault): string[] {
  return [...new Map([...before, ...after])].flatMap(([path, { parent }]) => {
    // What came or went with its parent is the parent's change.
    if (parent === null || !before.has(parent) || !after.has(parent)) return [];
    const field = after.get(path);
    const fault = field ? faultOf(before.get(path), field) : "is gone";
    return fault ? [`${path} ${fault}`] : [];
  });
}

function inputFault(before: Field | undefined, after: Field): string | null {
  if (after.required && !before?.required) return "is newly required";
  const kept = (before?.forms ?? []).every((form) => after.forms.some((each) => takesAll(each, form)));
  return kept ? null : "takes less than it did";
}

function replyFault(before: Field | undefined, after: Field): string | null {
  if (!before) return null;
  if (before.required && !after.required) return "may now be left out";
  const known = after.forms.every((form) => before.forms.some((each) => coversType(each, form)));
  return known ? null : "may now have another type";
}

function takesAll(wider: Schema, form: Schema): boolean {
  const values = valuesOf(wider);
  return (
    coversType(wider, form) &&
    (!values || (valuesOf(form)?.every((value) => values.includes(value)) ?? false)) &&
    (["pattern", "format"] as const).every((name) => !wider[name] || wider[name] === form[name]) &&
    UPPER_LIMITS.every((name) => (wider[name] ?? Infinity) >= (form[name] ?? Infinity)) &&
    LOWER_LIMITS.every((name) => (wider[name] ?? -Infinity) <= (form[name] ?? -Infinity))
  );
}

function coversType(wider: Schema, { type }: Schema): boolean {
  const types = [wider.type].flat();
  return (
    !wider.type ||
    [type].flat().every((each) => types.includes(each) || (each === "integer" && types.includes("number")))
  );
}

export function queryOf({ parameters }: Operation): Schema {
  const query = parameters.filter((each) => each.in === "query");
  return {
    properties: Object.fromEntries(
      query.map(({ name, description, schema }) => [name, { ...schema, description }]),
    ),
    required: query.filter(({ required }) => required).map(({ name }) => name),
  };
}

export function schemaIn({ content = {} }: Content = {}): Schema {
  return Object.values(content)[0]?.schema ?? {};
}

function inputOf(operation: Operation): Schema {
  const body = operation.requestBody && { body: schemaIn(operation.requestBody) };
  return { properties: { query: queryOf(operation), ...body }, required: body && ["body"] };
}

function repliesOf({ responses }: Operation): Schema {
  const replies = Object.entries(responses).map(([status, reply]) => [`reply(${status})`, schemaIn(reply)]);
  return { properties: Object.fromEntries(replies) };
}
