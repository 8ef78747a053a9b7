import * as z from "zod";
import { ENDPOINTS } from "@/app/api/v1/endpoints";
import { proposals } from "@/db/schema/missions";
import { groupBy } from "@/server/lib/collections";
import { DAY } from "@/server/lib/time";
import { LISTS } from "@/server/reporting/lists";
import { head, part, task } from "./missions";
import type { TestProject } from "./project";
import { attempt, goal, judgement, proof, unverified, verification, verified } from "./records";

/** Something for every list and route to show. A new kind of record belongs here too. */
export async function furnish(shop: TestProject, word = "own") {
  const links = [{ kind: "pull_request", ref: "7", url: `https://git.test/${word}/pull/7` }];
  await shop.send(
    attempt("a1", {
      commit: "9f2c1e7",
      title: `Tidy ${word}`,
      payload: `Log of ${word}`,
      links,
      mission: "m1",
    }),
    verification("a1"),
    judgement("a1", "rolled_back"),
    verified(11),
    unverified(2, { cohort: { model: word, resource: word }, occurredAt: shop.ago(2 * DAY) }),
    goal("build", { title: `Build ${word}` }),
    goal("docs"),
    proof("build", "9f2c1e7", "passed", { id: "1" }),
    proof("build", "4be01aa", "failed", { parent: "9f2c1e7" }),
    attempt("bad", { critical: true, cohort: { model: "large" } }),
    { type: "source", id: "s1", name: `CI of ${word}`, state: "partial" },
    { type: "scan", id: "s1", tool: `Lint ${word}`, results: [{ key: "k", severity: "critical" }] },
    head({ title: `Ship ${word}` }),
    head({ mission: word }),
    task("t1"),
    part("proposal", "f", { kind: "feedback", title: `Mend ${word}`, paths: ["hooks/a.ts"] }),
  );
  await shop.act("proof.request", await shop.goal("build"), { requestId: "request" });
  await shop.admit(5);
}

/** A project's key, and the first id of each kind in its ledger. */
export async function idsIn(shop: TestProject) {
  const entries = await shop.entries();
  const withPayload = entries.filter(({ payloadDigest }) => payloadDigest).map(({ id }) => id);
  const all = [
    ...withPayload,
    ...(await shop.rows(proposals)).map(({ id }) => id),
    ...entries.map(({ subject }) => subject).filter((id) => !id.startsWith("tok_")),
  ];
  return [...groupBy(all, (id) => id.slice(0, 4)).values()].map(([first]) => first!);
}

/**
 * Paths for every GET route in the table: with each id, and with each value of each parameter.
 * A required parameter takes the first of its values.
 */
export function tour(ids: string[], values: Record<string, string[]>) {
  // An export adds an entry, and so has tests of its own.
  const reads = ENDPOINTS.filter(({ method, path }) => method === "GET" && path !== "/export");
  return reads.flatMap(({ path, query }) => {
    const { properties = {}, required = [] } = query
      ? z.toJSONSchema(query, { io: "input", unrepresentable: "any" })
      : {};
    const base = Object.fromEntries(required.map((name) => [name, values[name]?.[0] ?? ""]));
    const at = (target: string, more = {}) => ({
      route: path,
      path: `${target}?${new URLSearchParams({ ...base, ...more })}`,
    });
    if (path.includes("{")) return ids.map((id) => at(path.replace(/\{\w+\}/, id)));
    const list = LISTS.find(({ name }) => path === `/${name}`);
    const used = (name: string) => !list || ["project", "limit", "at", ...list.filters].includes(name);
    const variants = Object.keys(properties)
      .filter(used)
      .flatMap((name) => (values[name] ?? []).map((value) => ({ [name]: value })));
    return [{}, ...variants].map((variant) => at(path, variant));
  });
}
