import { expect } from "vitest";
import { ENDPOINTS } from "@/app/api/v1/endpoints";
import { handle } from "@/app/api/v1/handle";
import type { Database } from "@/db/database";
import type { Role } from "@/server/contract/access";
import { ProblemReply } from "@/server/contract/replies/answers";
import { SECOND } from "@/server/lib/time";
import type { TestProject } from "./project";
import { COHORT, freshId, type Sendable, stamped } from "./records";

// biome-ignore lint/suspicious/noExplicitAny: a test reads whatever JSON came.
export type Json = any;

/** Calls the real route handler, and holds every JSON reply to the schema that documents it. */
export async function call(db: Database, token: string, path: string, init: RequestInit = {}) {
  const headers = { authorization: `Bearer ${token}`, ...init.headers };
  const request = new Request(`http://localhost/api/v1${path}`, { ...init, headers });
  const response = await handle(db, request);
  const type = response.headers.get("content-type") ?? "";
  const isJson = /[/+]json/.test(type);
  const body: Json = isJson ? await response.json() : await response.text();
  const endpoint = ENDPOINTS.find(
    (each) =>
      each.method === request.method &&
      new RegExp(`^${each.path.replace(/\{\w+\}/, "[^/?]+")}(\\?|$)`).test(path),
  );
  const schema = type.includes("problem") ? ProblemReply : isJson && endpoint?.reply;
  if (schema) expect(schema.parse(body), path).toEqual(body);
  return { status: response.status, body };
}

/** A project as one role sees it over HTTP. */
export function apiOf(shop: TestProject, role: Role = "operator") {
  const get = (path: string) => call(shop.db, shop.tokens[role], path);
  const request = (method: string, path: string, body?: unknown) => {
    shop.pass(SECOND);
    return call(shop.db, shop.tokens[role], path, { method, body: JSON.stringify(body) });
  };
  const post = (path: string, body: unknown) => request("POST", path, body);
  const ok = async (reply: ReturnType<typeof get>) => {
    const { status, body } = await reply;
    expect(status, JSON.stringify(body)).toBe(200);
    return body;
  };
  return {
    get,
    post,
    request,
    read: (path: string) => ok(get(path)),
    items: async (path: string): Promise<Json[]> => (await ok(get(path))).items,
    send: (...records: Sendable[]) => ok(post("/evidence", stamped(records, shop.key, shop.now() + SECOND))),
    admit: (level: number, cohort = {}) =>
      ok(post("/admission", { project: shop.key, cohort: { ...COHORT, ...cohort }, level })),
    act: (action: string, { id, revision }: Json, fields = {}) =>
      post("/actions", {
        requestId: freshId("r"),
        action,
        subject: id,
        expectedRevision: revision,
        reason: "Seen to",
        ...fields,
      }),
  };
}
