import { beforeAll, expect, test } from "vitest";
import { DAY } from "@/server/lib/time";
import { apiOf, type Json } from "@/test/api";
import { type TestProject, useProjects } from "@/test/project";
import { seeded } from "@/test/random";
import { attempt, check, judgement, unverified, verification, verified } from "@/test/records";

const newProject = useProjects();
const COHORTS = [{}, {}, { model: "large" }, { agent: "risky" }];
const CHECKS = ["proven", "unbroken", "broken", "needs_review", "unknown", "empty"] as const;

let shop: TestProject;
let midway: string;

// From 2 March to 6 April, so that the clocks change in America and in Europe.
beforeAll(async () => {
  shop = await newProject();
  const { chance, pick, below } = seeded(21);
  const made: string[] = [];
  for (let day = 0; day < 35; day++) {
    shop.pass(DAY);
    if (day === 20) midway = shop.ago(0);
    const records = [];
    for (let count = 0; count < 8; count++) {
      const id = `work-${made.length}`;
      const retry = chance(0.2) && { workItem: `item-${below(6)}`, try: made.length + 1 };
      const conduct = chance(0.5) ? { sentBack: below(3) } : null;
      const end =
        chance(0.1) && pick([{ result: "failed" }, { result: "cancelled", stopReason: "human_cancelled" }]);
      const fields = { cohort: pick(COHORTS), costUsd: chance(0.8) ? below(90) / 10 : null, conduct };
      records.push(
        attempt(id, { ...fields, ...retry, ...end, occurredAt: shop.ago(below(30 * 3600) * 1e6) }),
      );
      if (chance(0.4)) records.push(check(id, pick(CHECKS)));
      else if (chance(0.85)) records.push(verification(id, chance(0.8) ? "passed" : "failed"));
      made.push(id);
    }
    if (chance(0.4)) records.push(judgement(pick(made), "rolled_back", { by: "reviewer" }));
    await shop.send(records);
  }
});

/** From exports alone, with none of the product's code: one change for each piece of work. */
async function countByHand(moment: string) {
  const api = apiOf(shop);
  const exported = async (list: string) =>
    (await api.read(`/export?project=${shop.key}&list=${list}&format=json&${moment}`)).items;
  const pieces = new Map<string, Json[]>();
  const attempts = await exported("verifications");
  for (const row of attempts.filter((each) => each.class !== null)) {
    const { item } = await api.read(`/verifications/${row.id}?${moment}`);
    const key = `${row.cohortId} ${row.workItem}`;
    pieces.set(key, [...(pieces.get(key) ?? []), { ...row, costUsd: item.costUsd, conduct: item.conduct }]);
  }
  const changes = [...pieces.values()].map((own) => {
    const tries = own.toSorted((a, b) => a.try - b.try);
    const failures = tries.filter((each) => each.class === "failed");
    const last = tries.at(-1);
    const unreviewed = last.class === "passed" && tries.find((each) => each.verdict === "needs_review");
    const deciding =
      failures.toSorted((a, b) => a.occurredAt.localeCompare(b.occurredAt)).at(-1) ?? (unreviewed || last);
    const verdict =
      {
        failed: deciding.verdict === "broken" ? "broken" : "failed",
        passed: tries.some((each) => each.verdict === "proven") ? "proven" : (deciding.verdict ?? "passed"),
      }[deciding.class] ?? (deciding.verdict === "needs_review" ? "needs_review" : "unverified");
    return {
      ...deciding,
      verdict,
      isFalse: failures.some((each) => each.result === "completed"),
      isFollowed: tries.some((each) => each.conduct),
      isSentBack: tries.some((each) => each.conduct?.sentBack > 0),
      cost: tries.some((each) => each.costUsd === null)
        ? null
        : tries.reduce((sum, each) => sum + each.costUsd, 0),
    };
  });
  return { changes, attempts, attention: await exported("attention") };
}

const within = ({ since, until }: Json, time: string) => time >= since && time <= until;
const sum = (numbers: number[]) => numbers.reduce((total, each) => total + each, 0);
const byVerdict = (changes: Json[], verdicts: object) =>
  Object.fromEntries(
    Object.keys(verdicts).map((name) => [name, changes.filter((each) => each.verdict === name).length]),
  );

function mondayOf(time: string, timeZone: string) {
  const date = new Date(new Date(time).toLocaleDateString("sv", { timeZone }));
  while (date.getUTCDay() !== 1) date.setUTCDate(date.getUTCDate() - 1);
  return date.toISOString().slice(0, 10);
}

test.each([
  ["now", "", ["UTC", "America/Los_Angeles", "Europe/Berlin", "Asia/Kathmandu", "Pacific/Kiritimati"]],
  ["a past instant", "at", ["UTC", "America/St_Johns"]],
])("each figure of %s equals a count by hand from an export, in any time zone", async (_, at, zones) => {
  const moment = at && `at=${midway}`;
  const { changes: all, attempts, attention } = await countByHand(moment);
  const periods = [
    "",
    "since=2026-03-05T13:17:45Z&until=2026-03-19T22:41:03Z",
    "since=2026-03-12T01:00:00Z&until=2026-03-12T11:00:00Z",
  ];
  for (const zone of zones) {
    for (const period of periods) {
      const overview = await apiOf(shop).read(
        `/overview?project=${shop.key}&zone=${zone}&${period}&${moment}`,
      );
      const { total, weeks, setUps, trend, rolledBack, waiting } = overview;
      const changes = all.filter(({ occurredAt }) => within(overview.period, occurredAt));
      const costs = changes.flatMap(({ cost }) => cost ?? []);
      expect(changes.length).toBeGreaterThan(0);
      expect(total).toEqual({
        changes: changes.length,
        verdicts: byVerdict(changes, total.verdicts),
        cost: {
          usd: expect.closeTo(sum(costs), 6),
          known: costs.length,
          unknown: changes.length - costs.length,
        },
      });

      expect(sum(weeks.map((week) => week.changes))).toBe(changes.length);
      if (!period) expect(weeks).toHaveLength(4);
      for (const week of weeks) {
        const own = changes.filter(
          ({ occurredAt }) => mondayOf(occurredAt, zone) === mondayOf(week.since, zone),
        );
        expect(week.verdicts, `${zone} ${week.since}`).toEqual(byVerdict(own, week.verdicts));
      }

      expect(setUps.map(({ id }) => id).sort()).toEqual(
        [...new Set(changes.map(({ cohortId }) => cohortId))].sort(),
      );
      for (const setUp of setUps) {
        const inSpan = (span) =>
          all.filter((each) => each.cohortId === setUp.id && within(span, each.occurredAt));
        const passes = (some) => some.filter((each) => each.class === "passed").length;
        const own = inSpan(overview.period);
        const costed = own.filter(({ cost }) => cost !== null);
        const usd = sum(costed.map(({ cost }) => cost));
        const count = (name) => own.filter((each) => each[name]).length;
        expect(setUp).toMatchObject({
          changes: own.length,
          passed: passes(own),
          failed: own.filter((each) => each.class === "failed").length,
          rate: passes(own) / own.length,
          falselyDone: {
            count: count("isFalse"),
            of: own.filter((each) => each.isFalse || each.class === "passed").length,
          },
          sentBack: { count: count("isSentBack"), of: count("isFollowed") },
          cost: {
            known: costed.length,
            passes: passes(costed),
            perPassedUsd: passes(costed) > 0 ? expect.closeTo(usd / passes(costed), 6) : null,
          },
          trend: {
            earlier: { count: passes(inSpan(trend.earlier)), of: inSpan(trend.earlier).length },
            later: { count: passes(inSpan(trend.later)), of: inSpan(trend.later).length },
          },
        });
      }

      const undone = attempts.filter(
        ({ judgement }) => judgement?.verdict === "rolled_back" && within(overview.period, judgement.at),
      );
      expect(rolledBack.count).toBe(undone.length);
      expect(undone.map(({ id }) => id)).toEqual(
        expect.arrayContaining(rolledBack.items.map(({ id }) => id)),
      );
      if (!period) expect(undone.length).toBeGreaterThan(1);
      expect(waiting).toMatchObject({
        count: attention.length,
        oldest: attention.map(({ since }) => since).sort()[0],
      });
    }
  }
});

test("each figure leads to as many rows", async () => {
  const api = apiOf(shop);
  const { period, weeks, setUps } = await api.read(`/overview?project=${shop.key}&zone=Asia/Kolkata`);
  const rows = async ({ since, until }: Json, where: string) =>
    (await api.items(`/verifications?project=${shop.key}&limit=200&since=${since}&until=${until}&${where}`))
      .length;
  for (const week of weeks) {
    expect(await rows(week, "outcome=included")).toBe(week.changes);
    for (const [verdict, count] of Object.entries(week.verdicts))
      expect(await rows(week, `verdict=${verdict}`)).toBe(count);
  }
  for (const { id, falselyDone, sentBack } of setUps) {
    expect(await rows(period, `cohort=${id}&outcome=falselyDone`)).toBe(falselyDone.count);
    expect(await rows(period, `cohort=${id}&outcome=sentBack`)).toBe(sentBack.count);
    expect(await rows(period, `cohort=${id}&outcome=followed`)).toBe(sentBack.of);
  }
  expect((await api.get("/verifications?verdict=proven")).status).toBe(400);
});

test("an unknown cost is not zero, a fall shows as a trend, and a limit leaves the total whole", async () => {
  const other = await newProject();
  const api = apiOf(other);
  await other.send(
    verified(30, "passed", { occurredAt: other.ago(10 * DAY) }),
    unverified(2, { cohort: { model: "idle" } }),
  );
  await other.send(verified(12, "failed"));
  const since = other.ago(14 * DAY);
  const { total, setUps } = await api.read(`/overview?since=${since}&limit=1`);
  expect(total).toMatchObject({ changes: 44, cost: { usd: null, known: 0, unknown: 44 } });
  expect(setUps).toMatchObject([
    {
      cost: { usd: null, perPassedUsd: null },
      trend: { direction: "worse", earlier: { count: 30, of: 30 }, later: { count: 0, of: 12 } },
      sentBack: { count: 0, of: 0 },
    },
  ]);
});

test("a retracted change leaves every figure, and the past keeps it", async () => {
  const other = await newProject();
  const api = apiOf(other);
  await other.send(verified(1, "passed", { costUsd: 0.1 }), verified(1, "passed", { costUsd: 0.2 }));
  const before = other.ago(0);
  const [entry] = await other.entries("attempt");
  await other.act("evidence.retract", { id: entry.id, revision: 1 });
  expect((await api.read("/overview")).total).toMatchObject({ changes: 1, cost: { usd: 0.2 } });
  expect((await api.read(`/overview?at=${before}`)).total).toMatchObject({ changes: 2, cost: { usd: 0.3 } });
});

test.each([
  ["zone=Mars/Olympus", "must name a time zone"],
  ["since=2001-01-01T00:00:00Z", "limit of 1100 days"],
  ["since=2027-01-01T00:00:00Z", "before the period's end"],
])("%s is refused with its cause", async (query, cause) => {
  const { status, body } = await apiOf(shop).get(`/overview?${query}`);
  expect(status).toBe(400);
  expect(body.detail).toContain(cause);
});
