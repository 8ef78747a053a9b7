import { expect, test } from "vitest";
import { handle } from "@/app/api/v1/handle";
import { ids } from "@/server/contract/ids";
import { DAY } from "@/server/lib/time";
import { useProjects } from "@/test/project";
import { attempt, judgement, verified } from "@/test/records";
import { INQUIRIES } from "./inquiries";

const newProject = useProjects();

test("each inquiry answers in its documented shape, and tells an agent's token nothing", async () => {
  const shop = await newProject();
  await shop.send(verified(12), verified(12, "failed", { cohort: { model: "large" }, costUsd: 1 }));
  await shop.send(attempt("a1", { commit: "9f2c1e7", critical: true }), judgement("a1", "accepted"));
  const paths: Record<string, string> = {
    "/overview": "/overview",
    "/search": "/search?q=9f2c1e7",
    "/verifications/{id}/audit": `/verifications/${ids.attempt(shop.key, "a1")}/audit`,
    "/changes": `/changes?since=${shop.ago(DAY)}`,
    "/compare": "/compare?by=model&a=small&b=large",
  };
  const get = (path: string | undefined, token: string) =>
    handle(
      shop.db,
      new Request(`http://localhost/api/v1${path}`, { headers: { authorization: `Bearer ${token}` } }),
    );

  for (const { path, reply } of INQUIRIES) {
    const body = await (await get(paths[path], shop.tokens.viewer)).json();
    expect(reply?.parse(body), path).toEqual(body);
    expect(body.item ?? (body.items ?? body.setUps)[0], path).toBeDefined();
    expect((await get(paths[path], shop.tokens.agent)).status, path).toBe(403);
  }
});
