import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { DIMENSIONS } from "@/server/contract/records/attempt";
import { HOUR } from "@/server/lib/time";
import { attentionList } from "@/server/reporting/attention/list";
import { cohortList } from "@/server/reporting/autonomy/list";
import { selectList } from "@/server/reporting/paging/list";
import { apiOf, call, type Json } from "@/test/api";
import { corpusPath, corpusTable, hasCorpus } from "@/test/corpus";
import { isEmbedded } from "@/test/database";
import { head, task } from "@/test/missions";
import { useProjects } from "@/test/project";
import { asViewer } from "@/test/reading";
import { attempt, freshId, goal, proof, unverified, verification, verified } from "@/test/records";

const newProject = useProjects();

test("a write between two selectors of one page shows in neither", async () => {
  const shop = await newProject();
  await shop.send(verified(10));
  const place = { query: {}, after: null };
  let write: Promise<unknown> | undefined;
  const [cohorts, attention] = await asViewer(shop, async (snapshot) => {
    const first = await selectList(snapshot, cohortList, place);
    write = shop.send(attempt("bad", { critical: true }));
    // The embedded database has one connection, so there the write waits for the page.
    if (!isEmbedded) await write;
    return [first, await selectList(snapshot, attentionList, place)] as const;
  });
  await write;
  expect([cohorts.items[0]?.autonomy.earned, attention.items]).toEqual([2, []]);
  expect(await apiOf(shop).items("/attention")).toMatchObject([{ status: "revoked" }]);
});

test("a slow proof of an older commit, or a late lower round, replaces nothing", async () => {
  const shop = await newProject();
  const api = apiOf(shop);
  await api.send(goal("build"), proof("build", "b", "passed", { commitTime: shop.ago(HOUR) }));
  await api.send(proof("build", "a", "failed", { commitTime: shop.ago(2 * HOUR) }));
  await api.send(attempt("x"), verification("x", "failed", { round: 2 }));
  await api.send(verification("x", "passed", { round: 1 }));
  expect(await api.items("/proofs")).toMatchObject([
    { state: "passed", current: { commit: "b" }, strip: ["failed", "passed"] },
  ]);
  expect(await api.items("/verifications")).toMatchObject([{ gate: "failed", verifiers: [{ round: 2 }] }]);
  expect(await api.items("/findings")).toEqual([]);
});

test("missing, inconclusive and blocked outcomes stay in the denominator, and each count leads to its attempts", async () => {
  const api = apiOf(await newProject());
  await api.send(
    verified(5),
    verified(1, "failed"),
    verified(2, "inconclusive"),
    verified(3, "passed", { result: "blocked" }),
    unverified(4),
    unverified(5, { result: "unknown" }),
    unverified(2, { result: "cancelled", stopReason: "human_cancelled" }),
  );
  const counts = {
    included: 20,
    passed: 5,
    failed: 1,
    inconclusive: 2,
    blocked: 3,
    notTested: 4,
    unknown: 5,
  };
  const rate = { ...counts, rate: 0.25, excluded: { human_cancelled: 2 } };
  const [cohort] = await api.items("/cohorts");
  expect(cohort).toMatchObject({ state: "insufficient_evidence", window: rate, allTime: rate });
  for (const [outcome, count] of Object.entries({ ...counts, excluded: 2 }))
    expect(
      await api.items(`/verifications?cohort=${cohort.id}&outcome=${outcome}&span=window`),
      outcome,
    ).toHaveLength(count);
});

test("a cohort with nothing included has no rate, rather than 0", async () => {
  const api = apiOf(await newProject());
  await api.send(attempt("a", { result: "failed", stopReason: "provider_transport_failure" }));
  expect(await api.items("/cohorts")).toMatchObject([
    { window: { included: 0, rate: null, interval: null } },
  ]);
});

test("cohorts that differ in any one dimension are never added together", async () => {
  const [shop, other] = [await newProject(), await newProject()];
  const differences = [
    {},
    ...DIMENSIONS.map((name) => ({ [name]: "other" })),
    { model: null },
    { model: "null" },
  ];
  await apiOf(other).send(attempt("a", { workItem: "same" }));
  await apiOf(shop).send(differences.map((cohort) => attempt(freshId("a"), { workItem: "same", cohort })));
  const cohorts = await apiOf(shop).items("/cohorts");
  expect(cohorts.map(({ allTime }) => allTime.included)).toEqual(differences.map(() => 1));
});

test.each(["verifications", "activity", "findings", "cohorts", "proofs", "missions", "attention"])(
  "paging through %s while others write gives no row twice, and misses none",
  async (list) => {
    const shop = await newProject();
    const api = apiOf(shop);
    // Rows that tie on their time, and later writes that move, resolve and backdate them.
    const occurredAt = shop.ago(HOUR);
    const rows = (name: string) => [
      attempt(name, { occurredAt, result: "blocked", workItem: name, cohort: { model: name } }),
      goal(name),
      head({ mission: name, occurredAt }),
    ];
    await shop.send([..."abcde"].map(rows));
    const whole = await api.items(`/${list}?limit=200`);
    const limit = Math.ceil(whole.length / 3);

    const paged: Json[] = [];
    let path = `/${list}?limit=${limit}`;
    for (const name of "abcde") {
      const { items, nextCursor } = await api.read(path);
      paged.push(...items);
      if (!nextCursor) break;
      path = `/${list}?cursor=${nextCursor}`;
      const changes = [..."abcde"].flatMap((each) => [
        verification(each, "failed"),
        proof(each, name, "failed"),
        task(name, "blocked", { mission: each }),
      ]);
      await shop.send(changes, rows(`new-${name}`));
    }
    expect(whole.length).toBeGreaterThan(4);
    expect(paged).toEqual(whole);
  },
);

describe.skipIf(!hasCorpus)("public benchmark runs", () => {
  test("give their published counts and intervals, and add nothing when sent again", async () => {
    const shop = await newProject();
    const expected = corpusTable("attempts", "expected.tsv");
    for (const file of new Set(expected.map((row) => String(row.file)))) {
      const lines = readFileSync(corpusPath("attempts", file), "utf8").trim().split("\n");
      const records = lines.map((line) => JSON.stringify({ ...JSON.parse(line), project: shop.key }));
      for (let from = 0; from < records.length; from += 5000) {
        const body = records.slice(from, from + 5000).join("\n");
        const post = () => call(shop.db, shop.tokens.verifier, "/evidence", { method: "POST", body });
        expect([(await post()).body.duplicates, (await post()).body.accepted]).toEqual([0, 0]);
      }
    }
    const cohorts = await apiOf(shop).items("/cohorts?limit=200");
    expect(cohorts).toHaveLength(expected.length);
    for (const { file: _file, resource, agent, model, excluded, low, high, ...counts } of expected) {
      const { allTime } = cohorts.find(
        ({ cohort }) => cohort.resource === resource && cohort.agent === agent && cohort.model === model,
      );
      expect(allTime).toMatchObject({
        ...counts,
        interval: [low, high].map((end) => expect.closeTo(Number(end), 3)),
      });
      expect(Object.values<number>(allTime.excluded).reduce((sum, count) => sum + count, 0)).toBe(excluded);
    }
  });
});
