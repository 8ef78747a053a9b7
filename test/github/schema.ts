// GitHub's published description of its API.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { Ajv } from "ajv";
import { installedPath } from "./install";

type Json = ReturnType<typeof JSON.parse>;

const text = readFileSync(await installedPath("@octokit/openapi/generated/api.github.com.json"), "utf8");
// OpenAPI lets `nullable` stand without a type, or beside a list of words that lacks null. JSON Schema does not.
const API: Json = JSON.parse(text, (_, value) => {
  if (value?.nullable !== true || (value.type && !value.enum)) return value;
  const { nullable: _nullable, ...schema } = value;
  return { anyOf: [{ type: "null" }, schema] };
});
const ajv = new Ajv({ strict: false, validateFormats: false, validateSchema: false, inlineRefs: false });
ajv.addSchema({ components: { schemas: API.components.schemas } }, "github");
const validators = new Map<object, Json>();

function resolve(part: Json): Json {
  if (!part?.$ref) return part;
  const [, , kind, name] = part.$ref.split("/");
  return resolve(API.components[kind][name]);
}

function findFault(schema: Json, value: unknown): string | null {
  const rooted = () =>
    JSON.parse(JSON.stringify(schema).replaceAll('"#/components/', '"github#/components/'));
  if (!validators.has(schema)) validators.set(schema, ajv.compile(rooted()));
  const validate = validators.get(schema);
  return validate(value) ? null : ajv.errorsText(validate.errors);
}

/** Adds the required fields that a test has no interest in, and refuses any that GitHub does not have. */
function complete(part: Json, value: Json, place: string): Json {
  const schema = resolve(part);
  if (value === null || (value === undefined && schema.nullable)) return null;
  const shapes = schema.oneOf ?? schema.anyOf;
  // Where several shapes are allowed, a value that fits none as it is takes the last.
  if (shapes)
    return findFault(schema, value ?? null) ? complete(shapes.at(-1), value, place) : (value ?? null);
  if (schema.type === "array") return (value ?? []).map((item: Json) => complete(schema.items, item, place));
  if (!schema.properties)
    return (
      value ?? schema.enum?.[0] ?? { string: "", boolean: false, object: {} }[schema.type as string] ?? 0
    );
  const given = Object.keys(value ?? {}).filter((name) => value[name] !== undefined);
  const fields = [...new Set([...given, ...(schema.required ?? [])])].map((name) => {
    assert(schema.properties[name], `GitHub has no ${place}.${name}`);
    return [name, complete(schema.properties[name], value?.[name], `${place}.${name}`)];
  });
  return Object.fromEntries(fields);
}

/** `route` is as GitHub's docs spell it, such as `GET /repos/{owner}/{repo}`. */
export function operationOf(route: string) {
  const [method, path] = route.split(" ") as [string, string];
  const operation = API.paths[path]?.[method.toLowerCase()];
  assert(operation, `GitHub has no ${route}`);
  const require = (schema: Json, value: unknown) => {
    const fault = findFault(schema, value);
    assert(!fault, `${route}: ${fault}`);
  };
  return {
    checkRequest(query: URLSearchParams, body: unknown) {
      for (const [name, value] of query) {
        const parameter = operation.parameters.map(resolve).find((each: Json) => each.name === name);
        assert(parameter?.in === "query", `${route} takes no ${name}`);
        require(parameter.schema, parameter.schema.type === "integer" ? Number(value) : value);
      }
      if (operation.requestBody) require(operation.requestBody.content["application/json"].schema, body);
    },
    toReply(status: number, given: unknown) {
      const { schema } = resolve(operation.responses[status]).content["application/json"];
      const reply = complete(schema, given, route);
      require(schema, reply);
      return reply;
    },
  };
}
