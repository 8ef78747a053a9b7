import * as z from "zod";
import type { Database } from "@/db/database";
import type { Caller } from "@/server/access/caller";

export type Call<Query, Body> = {
  db: Database;
  caller: Caller;
  /** Reads the caller's rights again, for a reply that takes long. */
  authenticate: () => Promise<Caller>;
  request: Request;
  /** The value of the path's one `{placeholder}`. */
  id: string;
  query: Query;
  body: Body;
};

/** One row of the API. The same schemas check the input and make the OpenAPI document. */
export type Endpoint<Query = unknown, Body = unknown> = {
  method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  path: string;
  summary: string;
  query?: z.ZodType<Query>;
  body?: z.ZodType<Body>;
  /** Describes a body that the handler reads for itself. */
  rawBody?: z.ZodType;
  reply?: z.ZodType;
  status?: number;
  /** Gives a `Response`, or a value to send as JSON. */
  handle(call: Call<Query, Body>): Promise<unknown>;
};

export function endpoint<Query, Body>(definition: Endpoint<Query, Body>): Endpoint {
  return definition;
}

export function itemsReply(item: z.ZodType): z.ZodType {
  return z.object({ items: z.array(item) });
}
