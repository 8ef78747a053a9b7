import type * as z from "zod";
import type { Database } from "@/db/database";
import type { Caller } from "@/server/access/caller";
import { callerOfToken } from "@/server/access/tokens";
import { Name } from "@/server/contract/fields";
import { invalid, parseInput, requestParser } from "@/server/contract/parse";
import { Problem } from "@/server/contract/problem";
import { givenParameters, ListQuery } from "@/server/contract/requests/query";
import { exportSchema } from "@/server/reporting/exports/export";
import { readText } from "./body";
import type { Endpoint } from "./endpoint";
import { ENDPOINTS } from "./endpoints";
import { openApiDocument } from "./openapi";
import { respondToError } from "./problems";

const BASE = "/api/v1";
const NO_STORE = { "cache-control": "no-store" };

const ROUTES = ENDPOINTS.map((endpoint) => ({
  endpoint,
  pattern: new RegExp(`^${BASE}${endpoint.path.replace(/\{\w+\}/, "([^/]+)")}/?$`),
}));

export async function handle(db: Database, request: Request): Promise<Response> {
  try {
    const url = new URL(request.url);
    if (url.pathname === `${BASE}/openapi.json`) return Response.json(openApiDocument(ENDPOINTS));
    if (url.pathname === `${BASE}/export/schema.json`)
      return Response.json(exportSchema(givenParameters(url.searchParams).list));
    const caller = await authenticate(db, request);
    const { endpoint, id } = route(request.method, url.pathname);
    const query = endpoint.query && parseQuery(endpoint.query, url.searchParams);
    const body = endpoint.body && parseInput(endpoint.body, requestParser()(await readText(request)));
    const result = await endpoint.handle({
      db,
      caller,
      authenticate: () => authenticate(db, request),
      request,
      id,
      query,
      body,
    });
    if (result instanceof Response) return result;
    if (result === undefined) return new Response(null, { status: 204 });
    return Response.json(result, { status: endpoint.status ?? 200, headers: NO_STORE });
  } catch (error) {
    return respondToError(error);
  }
}

async function authenticate(db: Database, request: Request): Promise<Caller> {
  const token = /^Bearer +(\S+)$/i.exec(request.headers.get("authorization") ?? "")?.[1];
  const caller = token ? await callerOfToken(db, token) : null;
  if (caller) return caller;
  throw new Problem(
    "unauthenticated",
    token ? "The token is unknown or revoked." : "Send a token, as Authorization: Bearer TOKEN.",
  );
}

function route(method: string, pathname: string): { endpoint: Endpoint; id: string } {
  const fitting = ROUTES.filter(({ pattern }) => pattern.test(pathname));
  const found = fitting.find(({ endpoint }) => endpoint.method === (method === "HEAD" ? "GET" : method));
  if (found) return { endpoint: found.endpoint, id: decoded(found.pattern.exec(pathname)?.[1]) };
  if (fitting.length === 0)
    throw new Problem("not_found", `There is no such route. ${BASE}/openapi.json lists them.`);
  throw new Problem(
    "method_not_allowed",
    `This route takes ${fitting.map(({ endpoint }) => endpoint.method).join(" or ")}.`,
  );
}

/** A misspelt `at` or a second `state` would be dropped, and the reply would answer another question. */
function parseQuery(schema: z.ZodType, parameters: URLSearchParams): unknown {
  const given = givenParameters(parameters);
  const query = parseInput(schema, given) as object;
  for (const name of Object.keys(given)) {
    if (!Object.hasOwn(query, name) && !Object.hasOwn(ListQuery.shape, name))
      throw invalid(`${name} is not a known parameter; check its spelling, or remove it`, name);
    if (new Set(parameters.getAll(name)).size > 1)
      throw invalid(`${name} is given twice; give it once`, name);
  }
  return query;
}

function decoded(segment: string | undefined): string {
  try {
    return segment === undefined ? "" : Name.parse(decodeURIComponent(segment));
  } catch {
    throw new Problem("not_found", "Nothing has such an id.");
  }
}
