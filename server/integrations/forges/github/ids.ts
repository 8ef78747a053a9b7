import { deriveId, digest } from "@/server/contract/ids";

/** The id follows from the content, so what GitHub changes later is a new record and never a conflict. */
export function withId<Body extends object>(body: Body): Body & { id: string } {
  return { ...body, id: deriveId("github", digest(body)) };
}
