import { expect, test } from "vitest";
import { head } from "@/db/schema/ledger";
import { distinct } from "@/server/lib/collections";
import { DAY, HOUR, MINUTE } from "@/server/lib/time";
import { LISTS } from "@/server/reporting/lists";
import { apiOf, type Json } from "@/test/api";
import { type TestProject, useProjects } from "@/test/project";
import { asViewer } from "@/test/reading";
import { attempt, goal, judgement, proof, verification, verified } from "@/test/records";
import { furnish, idsIn, tour } from "@/test/tour";

const newProject = useProjects();
const newProjectElsewhere = useProjects();

/** The reply to each path, and to the cursor that it gives. */
async function replies(shop: TestProject, paths: { path: string }[]) {
  const found: Record<string, Json> = {};
  for (const { path } of paths) {
    const reply = await apiOf(shop).get(path);
    const cursor = reply.body.nextCursor;
    found[path] = { ...reply, next: cursor && (await apiOf(shop).get(`${path}&cursor=${cursor}`)) };
  }
  return found;
}

test("a project that the caller cannot see changes nothing that any route tells them", async () => {
  // Ids follow from what they name, so a rehearsal on another database gives those that are yet to exist here.
  const rehearsal = await newProjectElsewhere("hidden");
  await furnish(rehearsal, "secret");
  const foreign = await idsIn(rehearsal);
  const shop = await newProject();
  await furnish(shop);
  const own = await idsIn(shop);

  const gap = shop.now() + MINUTE;
  shop.pass(2 * MINUTE);
  await shop.send(attempt("last"));
  const readingTime = shop.pass(3 * MINUTE);
  const cohorts = [shop.cohortId(), rehearsal.cohortId()];
  const paths = tour([...own, ...foreign, "request", "m1", "secret"], {
    project: [shop.key, "hidden"],
    q: ["9f2c1e7", "secret", "#7", rehearsal.cohortId()],
    model: ["secret"],
    mission: ["m1"],
    cohort: cohorts,
    subject: foreign,
    a: cohorts,
    b: [shop.cohortId({ model: "large" })],
    list: LISTS.map(({ name }) => name),
    since: [shop.ago(DAY), shop.ago(4.5 * MINUTE)],
    at: [shop.ago(MINUTE)],
    limit: ["1"],
  });
  const look = async () =>
    ({
      ...(await replies(shop, [...paths, { path: "/compare?by=model&a=small&b=secret" }])),
      facets: await asViewer(shop, (snapshot) => Promise.all(LISTS.map((list) => list.facets(snapshot, {})))),
      action: await apiOf(shop).act("autonomy.revoke", { id: rehearsal.cohortId(), revision: 1 }),
    }) as Record<string, Json>;
  const before = await look();

  // Time is wound back, so that the hidden project has entries on both sides of the caller's watermark.
  shop.pass(gap - shop.now());
  await shop.db.queries.update(head).set({ position: gap });
  const hidden = await newProject("hidden");
  await furnish(hidden, "secret");
  shop.pass(2 * MINUTE);
  await hidden.send(attempt("later", { critical: true }));
  expect(await idsIn(hidden)).toEqual(foreign);
  shop.pass(readingTime - shop.now());
  expect(await look()).toEqual(before);

  const answered = paths
    .filter(({ path }) => [200, 403].includes(before[path].status))
    .map(({ route }) => route);
  const untried = distinct(paths.map(({ route }) => route)).filter((route) => !answered.includes(route));
  expect(untried, "routes that furnish() or the values above give nothing to show").toEqual([]);
});

test("a past watermark gives the same reply on every route, after later and backdated evidence", async () => {
  const shop = await newProject();
  await furnish(shop);
  const { snapshot } = await apiOf(shop).read("/attention");
  const values = {
    q: ["9f2c1e7"],
    since: [shop.ago(DAY)],
    a: [shop.cohortId()],
    b: [shop.cohortId({ model: "large" })],
  };
  const asked = await replies(shop, tour(await idsIn(shop), values));
  const live = Object.entries(asked).filter(([, { body }]) => body.snapshot);
  expect(live.length).toBeGreaterThan(LISTS.length * 2);

  const old = { occurredAt: shop.ago(HOUR) };
  await shop.send(
    verified(30, "failed", old),
    verification("a1", "failed", { ...old, round: 2 }),
    judgement("a1", "relanded", old),
    attempt("backdated", { ...old, commit: "4be01aa", result: "failed", stopReason: "human_cancelled" }),
    attempt("worse", { ...old, critical: true }),
    goal("new", old),
    proof("build", "77d0c3b", "failed", old),
    proof("build", "4be01aa", "passed"),
    { type: "source", id: "s2", name: "CI of own", state: "unavailable" },
  );
  await shop.act("autonomy.cap", await shop.level(), { level: 0 });
  await shop.setPolicy({ windowDays: 1 });
  await shop.sweep(40 * DAY);

  for (const [path, { body }] of live) {
    const again = await apiOf(shop).read(`${path}&at=${snapshot.watermark}&asOf=${snapshot.asOf}`);
    // A cursor carries its query, which now has an `at`.
    const nextCursor = body.nextCursor && expect.any(String);
    expect(again, path).toEqual({ ...body, nextCursor, snapshot: { ...body.snapshot, historical: true } });
  }
});
