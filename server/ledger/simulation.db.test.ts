import { sql } from "drizzle-orm";
import { beforeAll, describe, expect, test } from "vitest";
import { levels } from "@/db/schema/autonomy";
import { cohorts, outcomes } from "@/db/schema/reliability";
import { attempts } from "@/db/schema/verification";
import { OUTCOME_CLASSES } from "@/server/contract/outcome";
import { DEFAULT_POLICY } from "@/server/contract/policy";
import { groupBy, sortBy } from "@/server/lib/collections";
import { DAY } from "@/server/lib/time";
import { wilsonInterval } from "@/server/rules/reliability/wilson";
import { included } from "@/server/rules/reliability/window";
import { replay } from "@/server/rules/stages";
import { type TestProject, useProjects } from "@/test/project";
import { seeded } from "@/test/random";
import { verified } from "@/test/records";
import { randomEvidence, simulate } from "@/test/simulation";
import { furnish } from "@/test/tour";
import { commit } from "./commit";
import { PostgresStore } from "./postgres-store";
import { selectRows } from "./sql";
import type { StateTable } from "./state";

// SIMULATION_SEEDS=200 searches further. A seed repeats the evidence; which sender wins a race may differ.
const SEEDS = Array.from({ length: Number(process.env.SIMULATION_SEEDS ?? 2) }, (_, index) => index + 1);

const newProject = useProjects();

describe.each(SEEDS)("random evidence and actions, from seed %d", (seed) => {
  let shop: TestProject;
  let evidence: object[];
  let run: Awaited<ReturnType<typeof simulate>>;

  const versions = <Table extends StateTable>(table: Table) =>
    selectRows(
      shop.db.queries,
      table,
      sql`select * from ${table} where project = ${shop.key} order by id, valid_from`,
    );
  const at = <Row extends { validFrom: number; validTo: number | null }>(rows: Row[], position: number) =>
    rows.filter(({ validFrom, validTo }) => validFrom <= position && position < (validTo ?? Infinity));

  beforeAll(async () => {
    const random = seeded(seed);
    shop = await newProject();
    const rest = randomEvidence(random, 60, shop.now());
    // A good start, so that every seed has levels to gain and lose.
    const opening = verified(22, "passed", { occurredAt: shop.ago(DAY) });
    await shop.send(opening.slice(0, 20));
    await shop.send(opening);
    evidence = [...opening, ...rest];
    run = await simulate(shop, random, rest);
  });

  test("no position holds a new critical event without its revoke", async () => {
    const [all, held] = [await versions(attempts), await versions(levels)];
    const struck = all.filter(({ id, criticalEvents }, index) => {
      const before = all[index - 1]?.id === id ? all[index - 1]!.criticalEvents : [];
      return criticalEvents.some(({ key }) => !before.some((event) => event.key === key));
    });
    expect(struck.length).toBeGreaterThan(0);
    for (const { cohortId, validFrom } of struck) {
      expect(at(held, validFrom).find(({ id }) => id === cohortId)?.decision).toMatchObject({
        level: 0,
        kind: "revoke",
      });
    }
  });

  test("no level rises but by a rule", async () => {
    const [marks, actions] = [await versions(cohorts), await shop.entries("action")];
    let rises = 0;
    for (const own of groupBy(await shop.entries("autonomy.decided"), ({ subject }) => subject).values()) {
      for (const [index, { body, subject, position }] of own.entries()) {
        const before = own[index - 1]?.body ?? { level: body.probation ? 2 : 1, revoked: null };
        if (body.level <= before.level) continue;
        rises++;
        const asked = actions.find((audit) => audit.position === position && audit.subject === subject)?.body
          .action;
        if (before.revoked) {
          expect([body.level, asked]).toEqual([1, "autonomy.requalify"]);
          continue;
        }
        const window = at(marks, position)
          .find(({ id }) => id === subject)!
          .recent.filter(([time]) => time > (body.since ?? 0));
        const [low] = wilsonInterval(
          window.filter(([, outcome]) => outcome === "passed").length,
          window.length,
        )!;
        expect(body.level).toBe(before.level + 1);
        expect(low).toBeGreaterThanOrEqual(DEFAULT_POLICY.bars[body.level as 2]);
        if (body.level >= 3) expect(asked).toBe("autonomy.approve");
      }
    }
    expect(rises).toBeGreaterThan(0);
  });

  test("at every position, a cohort's classes add up to its included outcomes", async () => {
    const [all, counted] = [await versions(outcomes), await versions(cohorts)];
    for (const position of new Set([...all, ...counted].map(({ validFrom }) => validFrom))) {
      const own = groupBy(at(all, position), ({ cohortId }) => cohortId);
      for (const { id, allTime } of at(counted, position)) {
        const classes = own.get(id)!.flatMap((outcome) => outcome.class ?? []);
        expect(included(allTime)).toBe(classes.length);
        for (const name of OUTCOME_CLASSES)
          expect(allTime[name]).toBe(classes.filter((each) => each === name).length);
      }
    }
  });

  test("what was sent twice has one effect", async () => {
    for (const [first, second] of run.repeats) expect(second).toEqual(first);
    expect(await shop.entries("action")).toHaveLength(run.repeats.length);
    expect(await shop.entries("attempt", "verification", "judgement", "goal", "proof")).toHaveLength(
      evidence.length,
    );
  });

  test("the order of arrival changes no gate, count or standing", async () => {
    const twin = await newProject();
    await twin.send(evidence);
    const summary = async (project: TestProject) => {
      const { current, lastGreen, firstFailing, streak, strip } = (await project.goal("suite")).standing;
      return {
        gates: Object.fromEntries((await project.rows(attempts)).map(({ key, gate }) => [key, gate])),
        counts: sortBy(await project.rows(cohorts), ({ dimensions }) => [JSON.stringify(dimensions)]).map(
          ({ allTime, measures, recent }) => ({ allTime, measures, recent }),
        ),
        standing: [current?.key, lastGreen?.key, firstFailing?.key, streak, strip],
      };
    };
    expect(await summary(shop)).toEqual(await summary(twin));
  });

  test("a replay of the ledger gives the same rows at every position", async () => {
    await furnish(shop);
    const { queries } = shop.db;
    const tables = await queries.execute<{ name: string }>(
      sql`select table_name as name from information_schema.columns where column_name = 'valid_from' order by 1`,
    );
    const own = tables.map(({ name }) => sql`${sql.identifier(name)} where project = ${shop.key}`);
    const state = () =>
      Promise.all(
        own.map(async (rows) => [
          ...(await queries.execute(sql`select * from ${rows} order by id, valid_from`)),
        ]),
      );
    const [live, ledger] = [await state(), await shop.entries()];
    await commit(shop.db, async ({ tx }) => {
      for (const rows of own) await tx.execute(sql`delete from ${rows}`);
      for (const [watermark, entries] of groupBy(ledger, ({ position }) => position))
        await replay(new PostgresStore({ tx, watermark }, shop.key), entries);
    });
    expect(live.flat().length).toBeGreaterThan(200);
    expect(await state()).toEqual(live);
  });
});
