import { sql } from "drizzle-orm";
import { beforeAll, expect, test } from "vitest";
import { listTables } from "@/db/catalog";
import { entries } from "@/db/schema/ledger";
import { systemCaller } from "@/server/access/caller";
import { ids } from "@/server/contract/ids";
import type { ListQuery } from "@/server/contract/requests/query";
import { receive } from "@/server/intake/evidence/receive";
import { formatTime, micros, SECOND } from "@/server/lib/time";
import { isEmbedded, useDatabase } from "@/test/database";
import { fleetOf, RARE } from "@/test/fleet";
import { attentionList } from "./attention/list";
import { selectSummary } from "./attention/summary";
import { LIST_OF_KIND, LISTS } from "./lists";
import { type List, readAt, selectList } from "./paging/list";
import { selectSearch } from "./search/search";
import { read, type Snapshot } from "./snapshot";

const SHORT = 4000;
// The embedded database is here for its planner, which is another version's.
const LONG = isEmbedded ? 25_000 : 105_000;

const ADMIN = systemCaller("Test");
const database = useDatabase();
const fleet = fleetOf({ projects: 3, cohorts: 12 });
const { project } = fleet.largest;
const cohort = ids.cohort(project, fleet.largest.cohorts[0]!);
const START = micros("2026-03-02T09:00:00Z");
let now = START;
const db = () => ({ ...database(), clock: () => now });
const tick = () => {
  now += SECOND;
  return now;
};

/** For each filter, values that few records have, or none. A new filter does not compile without some. */
const RARELY: Record<List<unknown>["filters"][number], ListQuery[]> = {
  resource: [{ resource: RARE.cohort.resource }],
  capability: [{ capability: RARE.cohort.capability }],
  agent: [{ agent: RARE.cohort.agent }, { agent: "agent-0" }],
  model: [{ model: RARE.cohort.model }],
  mission: [{ mission: RARE.mission }],
  severity: [{ severity: "critical" }],
  level: [{ level: 0 }],
  freshness: [{ freshness: "stale" }],
  gaps: [{ gaps: "none" }],
  debt: [{ debt: "none" }],
  since: [{ since: "2030-01-01T00:00:00Z" }],
  until: [{ until: formatTime(START + 5 * SECOND) }],
  q: [{ q: RARE.word }, { q: "nowhere" }, { q: ids.attempt(project, RARE.attempt).slice(0, 12) }],
  cohort: [{ cohort: ids.cohort(project, RARE.cohort) }, { cohort }],
  outcome: [{ cohort, outcome: "passed" }],
  span: [{ cohort, outcome: "blocked", span: "window" }],
  subject: [{ subject: ids.attempt(project, RARE.attempt) }, { subject: ids.goal(project, "builds") }],
  state: [],
};

async function grow(to: number, size: number) {
  for (let have = 0; have < to; have = await db().queries.$count(entries)) {
    for (let sent = 0; sent < (to - have) * 0.8; sent += size)
      await receive(db(), ADMIN, fleet.next(size, tick()));
  }
  for (const records of fleet.last(tick)) await receive(db(), ADMIN, records);
  await db().queries.execute(sql`vacuum`);
}

/** The pages of tables and indexes that this takes, in a process that has read nothing before. */
async function buffersOf(snapshot: Snapshot, select: (snapshot: Snapshot) => Promise<unknown>) {
  const soFar = async () => {
    const [row] = await snapshot.tx.execute(sql`select sum(pg_stat_get_xact_blocks_fetched(oid)) as blocks
      from pg_class where relnamespace = 'public'::regnamespace`);
    return Number(row!.blocks);
  };
  const before = await soFar();
  await select({ ...snapshot, memory: { subjects: new Map() } });
  return (await soFar()) - before;
}

async function measure() {
  const costs = new Map<string, number>();
  const middle = formatTime(Math.round((START + now) / 2));
  const ofList = async (name: string, list: List<unknown>, query: ListQuery) => {
    const cost = await readAt(db(), ADMIN, list, query, (opened, place) =>
      buffersOf(opened, async (snapshot) => {
        await selectList(snapshot, list, place);
        await list.facets(snapshot, {});
      }),
    );
    costs.set(`${list.name}: ${name}`, cost);
  };
  const of = async (name: string, select: (snapshot: Snapshot) => Promise<unknown>) => {
    for (const at of [undefined, middle])
      costs.set(
        `${name}${at ? ", past" : ""}`,
        await read(db(), ADMIN, { at }, (snapshot) => buffersOf(snapshot, select)),
      );
  };

  for (const list of LISTS) {
    // Short pages, which the short history fills too.
    const limit = 5;
    const narrowed = [
      ...list.filters.flatMap((name) => RARELY[name]),
      ...list.states.map((state) => ({ state })),
    ];
    for (const query of [{}, { project: "team-3" }, { sort: `-${list.sorts[0]}` }, ...narrowed])
      await ofList(JSON.stringify(query), list, { ...query, limit });
    await ofList("past", list, { at: middle, limit });
    await ofList("past and rare", list, { at: middle, agent: RARE.cohort.agent, limit });
    const { nextCursor } = await readAt(db(), ADMIN, list, { until: middle, limit }, (snapshot, place) =>
      selectList(snapshot, list, place),
    );
    await ofList("deep", list, nextCursor ? { cursor: nextCursor } : { limit });
  }
  const details = {
    cohort,
    goal: ids.goal(project, "builds"),
    attempt: ids.attempt(project, RARE.attempt),
    mission: ids.mission(project, RARE.mission),
  };
  for (const [kind, id] of Object.entries(details))
    await of(kind, async (snapshot) => expect(await LIST_OF_KIND[kind]!.detail(snapshot, id)).toBeDefined());
  await of("summary", (snapshot) => selectSummary(snapshot, {}));
  await of("search", (snapshot) => selectSearch(snapshot, RARE.word));
  return costs;
}

let short: Map<string, number>;

beforeAll(async () => {
  // It would renew the statistics at a moment of its own choosing.
  for (const { name } of await listTables(db().queries))
    await db().queries.execute(sql`alter table ${sql.identifier(name)} set (autovacuum_enabled = false)`);
  for (const records of fleet.first(tick)) await receive(db(), ADMIN, records);
  await grow(SHORT, 100);
  await db().queries.execute(sql`analyze`);
  short = await measure();
  await grow(LONG, 1000);
}, 600_000);

// An index gains a level, and a search reads whatever waits to be merged into its index.
const mayTake = (before: number) => 2 * before + 250;

test.each([
  ["whatever statistics an import has left", sql`select 1`],
  ["fresh statistics", sql`analyze`],
])(
  "with %s, no list, filter or detail reads more of a long history than of a short one",
  async (_, before) => {
    await db().queries.execute(before);
    const grown = [...(await measure())].filter(([name, cost]) => cost > mayTake(short.get(name)!));
    expect(grown.map(([name, cost]) => `${name}: ${short.get(name)} buffers, then ${cost}`)).toEqual([]);
  },
);

test("the count of buffers does see a scan of the history", async () => {
  const scan = sql`select count(*) from attempts where key like '%nothing'`;
  const cost = await read(db(), ADMIN, {}, (snapshot) => buffersOf(snapshot, ({ tx }) => tx.execute(scan)));
  expect(cost).toBeGreaterThan(mayTake(short.get("verifications: {}")!));
});

test("an old critical finding is first in Attention under all that came later, and is found by an index", async () => {
  expect(await db().queries.$count(entries)).toBeGreaterThanOrEqual(LONG);
  await readAt(db(), ADMIN, attentionList, {}, async (snapshot, place) => {
    const scans = async () =>
      snapshot.tx.execute(sql`select pg_stat_get_xact_numscans('findings'::regclass)::int as whole,
        pg_stat_get_xact_numscans('findings_open_at'::regclass)::int as indexed`);
    const [before] = await scans();
    const [first] = (await selectList(snapshot, attentionList, place)).items;
    const [after] = await scans();
    expect(first).toMatchObject({
      severity: "critical",
      finding: { state: "active", subject: { id: ids.attempt(project, RARE.attempt) } },
    });
    expect(after!.whole).toBe(before!.whole);
    expect(after!.indexed).toBeGreaterThan(Number(before!.indexed));
  });
});
