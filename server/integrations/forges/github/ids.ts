import { deriveId, digest } from "@/server/contract/ids";

/**
 * The id follows from the content, so what GitHub changes later is a new record and never a conflict.
 * `agent` is left out of it, since a record is the same whether or not its attempt's agent is known yet.
 */
export function withId<Body extends object>(body: Body): Body & { id: string } {
  return { ...body, id: deriveId("github", digest({ ...body, agent: undefined })) };
}
