import { sql } from "drizzle-orm";
import { describe, expect, test } from "vitest";
import { STATE_TABLES, type TableName } from "@/db/state-tables";
import { sha256 } from "@/server/contract/ids";
import { DEFAULT_POLICY } from "@/server/contract/policy";
import { sortBy } from "@/server/lib/collections";
import { DAY, HOUR } from "@/server/lib/time";
import type { Draft, Entry } from "@/server/rules/entry";
import { STAGES } from "@/server/rules/stages";
import { type Sweep, step } from "@/server/rules/step";
import type { Store } from "@/server/rules/store";
import { RULES } from "@/server/rules/versions";
import { draftsBy } from "@/test/history";
import { head, part, review, task } from "@/test/missions";
import { useProjects } from "@/test/project";
import { type Random, seeded } from "@/test/random";
import { attempt, freshId, proof } from "@/test/records";
import { randomEvidence } from "@/test/simulation";
import { commit } from "./commit";
import { MemoryStore } from "./memory-store";
import { plan } from "./plan";
import { PostgresStore } from "./postgres-store";
import { settle } from "./settle";

// SIMULATION_SEEDS=200 searches further.
const SEEDS = Array.from({ length: Number(process.env.SIMULATION_SEEDS ?? 2) }, (_, index) => index + 1);
const TABLES = Object.keys(STATE_TABLES) as TableName[];

const newProject = useProjects();

/** What `randomEvidence` lacks: missions, scans, sources, outages, and an agent's own word. */
function otherEvidence(
  { pick, below, chance }: Random,
  index: number,
): [verifier: object[], agent: object[]] {
  const mission = { mission: `m${below(3)}` };
  const [key, commit] = [`t${below(4)}`, sha256(String(below(30)))];
  const results = ["x", "y", "z"]
    .filter(() => chance(0.5))
    .map((each) => ({ key: each, severity: pick(["critical", "high", "low"]) }));
  const outage = {
    result: "failed",
    stopReason: "provider_transport_failure",
    cohort: { model: pick(["small", null]) },
  } as const;
  return [
    [
      head({ ...mission, series: pick(["a", "b"]) }),
      pick([
        review({
          ...mission,
          kind: "test",
          task: pick([key, null]),
          verdict: pick(["passed", "failed", "pending"]),
        }),
        part("proposal", key, { ...mission, kind: "feedback", title: "Mend it", paths: ["a.ts"] }),
        { type: "scan", id: freshId("s"), tool: "lint", resource: "api", results },
        { type: "source", id: freshId("s"), name: "CI", state: pick(["current", "unavailable"]) },
        attempt(freshId("outage"), outage),
      ]),
      proof("suite", commit, "passed"),
    ],
    [
      task(key, pick(["in_progress", "blocked", "completed", "failed"]), mission),
      // Work items that JavaScript and the database would sort differently.
      attempt(`own-${index}`, {
        commit,
        costUsd: below(5) / 10,
        workItem: pick(["\uff5e", "\u{1f600}", "w"]) + below(3),
      }),
    ],
  ];
}

describe.each(SEEDS)("from seed %d", (seed) => {
  test("PostgreSQL, memory, and memory over PostgreSQL give the same rows and decisions", async () => {
    const random = seeded(seed);
    const shop = await newProject();
    const { db, key: project } = shop;
    const sender = { kind: "system", id: "test", name: "Test", role: "admin" } as const;
    const memory = new MemoryStore(project);
    const rowsIn = async (store: Store) =>
      JSON.parse(JSON.stringify(await Promise.all(TABLES.map((table) => store.find(table, { project })))));
    const gist = (entries: Entry[]) =>
      entries.map(({ id, type, subject, body }) => ({ id, type, subject, body }));
    await step(
      STAGES,
      { store: memory, rules: RULES, now: 0, isReplay: true },
      memory.keep(await shop.entries()),
    );

    async function takeAll(drafts: Draft[], sweep?: Sweep) {
      const now = shop.pass(sweep ? random.below(3 * DAY) + HOUR : HOUR);
      const { result: tried } = await plan(db, async (open) => {
        const { entries, store } = await settle(open, project, sender, drafts, sweep);
        return { entries, rows: await rowsIn(store) };
      });
      const stored = await commit(db, async (open) => {
        const { entries } = await settle(open, project, sender, drafts, sweep);
        return { entries, rows: await rowsIn(new PostgresStore(open, project)) };
      });
      const given = await memory.append(
        drafts.map((draft) => ({ sender, ...draft })),
        now,
      );
      const remembered = await step(STAGES, { store: memory, rules: RULES, now, sweep }, given);
      expect(gist(remembered.entries)).toEqual(gist(stored.entries));
      expect(gist(tried.entries)).toEqual(gist(stored.entries));
      expect(await rowsIn(memory)).toEqual(stored.rows);
      expect(tried.rows).toEqual(stored.rows);
      return stored.entries;
    }

    const policy = {
      ...DEFAULT_POLICY,
      minDecided: 3,
      dailyBudgetUsd: 3,
      bars: { 2: 0.3, 3: 0.5, 4: 0.6, 5: 0.7 },
    };
    await takeAll([
      { type: "policy.updated", subject: project, body: { policy, changed: [], reason: null } },
    ]);
    const queue = sortBy([...randomEvidence(random, 40, shop.now()).entries()], ([at]) => [
      at + 30 * random.next() ** 3,
    ]).map(([, record]) => record);
    for (let round = 0; queue.length > 0; round++) {
      const [verifier, agent] = otherEvidence(random, round);
      const at = { project, now: shop.now() };
      const entries = await takeAll([
        ...draftsBy("verifier", at, queue.splice(0, 1 + random.below(14)), verifier),
        ...draftsBy("agent", at, agent),
      ]);
      if (random.chance(0.3)) {
        const { id, subject } = random.pick(entries.filter(({ fingerprint }) => fingerprint));
        await takeAll([{ type: "evidence.retracted", subject, body: { entries: [id], reason: null } }]);
      }
      const cohortIds = (await memory.find("cohorts", { project })).map(({ id }) => id);
      if (random.chance(0.3)) await takeAll([], { cohortIds, allElse: true });
    }

    const decided = await db.queries.execute(
      sql`select distinct type from entries where project = ${project}`,
    );
    expect(decided.map(({ type }) => type)).toEqual(
      expect.arrayContaining(["goal.checked", "finding.opened", "finding.resolved", "autonomy.decided"]),
    );
  });
});
