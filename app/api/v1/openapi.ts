import * as z from "zod";
import { ProblemReply } from "@/server/contract/replies/answers";
import type { Endpoint } from "./endpoint";

type Json = Record<string, unknown>;

export function openApiDocument(endpoints: Endpoint[]): Json {
  const schemas: Json = {};
  const schemaOf = (schema: z.ZodType, io: "input" | "output"): Json => {
    const text = JSON.stringify(
      z.toJSONSchema(schema, { io, unrepresentable: "any", override: allowNewFields(io) }),
    );
    const {
      $schema: _dialect,
      $defs,
      ...rest
    } = JSON.parse(text.replaceAll('"#/$defs/', '"#/components/schemas/'));
    Object.assign(schemas, $defs);
    return rest;
  };
  const problem = {
    description: "A refusal",
    content: { "application/problem+json": { schema: schemaOf(ProblemReply, "output") } },
  };

  const paths: Record<string, Json> = {};
  for (const { method, path, summary, query, body, rawBody, reply, status } of endpoints) {
    const sent = body ?? rawBody;
    const content = reply && { "application/json": { schema: schemaOf(reply, "output") } };
    paths[path] = {
      ...paths[path],
      [method.toLowerCase()]: {
        summary,
        parameters: [...pathParameters(path), ...queryParameters(query && schemaOf(query, "input"))],
        requestBody: sent && {
          required: true,
          content: { "application/json": { schema: schemaOf(sent, "input") } },
        },
        responses: { [status ?? 200]: { description: "Done", content }, default: problem },
      },
    };
  }
  return {
    openapi: "3.1.0",
    info: { title: "Evidence Workbench", version: "1", license: { name: "MIT", identifier: "MIT" } },
    servers: [{ url: "/api/v1" }],
    security: [{ token: [] }],
    paths,
    components: { schemas, securitySchemes: { token: { type: "http", scheme: "bearer" } } },
  };
}

/** Replies gain fields over time, so a generated client must not refuse unknown ones. */
function allowNewFields(io: "input" | "output"): (context: { jsonSchema: Json }) => void {
  return ({ jsonSchema }) => {
    if (io === "output" && jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
  };
}

function pathParameters(path: string): Json[] {
  return [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({
    name,
    in: "path",
    required: true,
    schema: { type: "string" },
  }));
}

function queryParameters(object: Json | undefined): Json[] {
  const { properties = {}, required = [] } = (object ?? {}) as {
    properties?: Record<string, Json>;
    required?: string[];
  };
  return Object.entries(properties).map(([name, { description, ...schema }]) => ({
    name,
    in: "query",
    required: required.includes(name),
    description,
    schema,
  }));
}
