import { sql } from "drizzle-orm";
import { entries, PULL_NUMBERS } from "@/db/schema/ledger";
import { proofs } from "@/db/schema/proofs";
import { type Attempt, attempts } from "@/db/schema/verification";
import { ids } from "@/server/contract/ids";
import type { Hit, SearchReply } from "@/server/contract/replies/search";
import type { AttemptItem } from "@/server/contract/replies/verifications";
import { cohortName, line, shortCommit, shortKey } from "@/server/contract/wording";
import { loadEntries, selectEntries } from "@/server/ledger/history";
import { among, textArray } from "@/server/ledger/sql";
import { rowsAt, stateRows, validAt } from "@/server/ledger/state";
import { byId, groupBy, sortBy } from "@/server/lib/collections";
import { commitKey, sameCommit } from "@/server/lib/commits";
import { activityItems } from "@/server/reporting/activity/timeline";
import { cohortList } from "@/server/reporting/autonomy/list";
import { findingList } from "@/server/reporting/findings/list";
import { collectLinks } from "@/server/reporting/item";
import { missionList } from "@/server/reporting/missions/list";
import type { List } from "@/server/reporting/paging/list";
import { goalList } from "@/server/reporting/proofs/list";
import type { Snapshot } from "@/server/reporting/snapshot";
import { describeSnapshot } from "@/server/reporting/status";
import { attemptItem, verificationList } from "@/server/reporting/verification/list";
import type { Entry } from "@/server/rules/entry";
import { namesPull, parseTerm, type Term } from "./term";

const NAMED_MAX = 10;
const EXACT_MAX = 50;
// A pull request is linked from each of its attempts, verifications and judgements.
const LINKING_ENTRIES_MAX = 1000;

type Summary = Pick<Hit, "status" | "title" | "detail" | "at">;
type Found = { kind: string; hits: Hit[]; more: boolean };

/** Names are matched by each list's own `q` filter, so that "more" can lead to that list. */
const NAMED = [
  named("cohort", cohortList, ({ cohort, autonomy, activeAt }) => ({
    status: autonomy.revoked ? "revoked" : `level_${autonomy.ceiling}`,
    title: cohortName(cohort),
    detail: line(cohort.capability, cohort.resource, cohort.harness, cohort.config),
    at: activeAt,
  })),
  named("mission", missionList, ({ status, title, key, updatedAt }) => ({
    status,
    title,
    detail: title === key ? null : key,
    at: updatedAt,
  })),
  named("goal", goalList, ({ state, stale, title, key, current }) => ({
    status: stale ? "stale" : state,
    title,
    detail: title === key ? null : key,
    at: current?.occurredAt ?? null,
  })),
  named("finding", findingList, ({ state, severity, title, detail, lastObserved }) => ({
    status: state === "resolved" ? state : severity,
    title,
    detail,
    at: lastObserved,
  })),
  named("attempt", verificationList, attemptSummary),
];

export async function selectSearch(snapshot: Snapshot, q: string): Promise<SearchReply> {
  const term = parseTerm(q);
  const found = [
    exactly("attempt", (await findAttempts(snapshot, term)).map(attemptItem), attemptSummary),
    exactly("entry", await activityItems(snapshot, await findEntries(snapshot, term)), (entry) => ({
      status: entry.result,
      title: entry.title,
      detail: entry.detail,
      at: entry.occurredAt,
    })),
  ];
  for (const find of NAMED) found.push(await find(snapshot, term));
  const seen = new Set<string>();
  return {
    snapshot: await describeSnapshot(snapshot),
    items: found.flatMap(({ hits }) => hits).filter(({ subject: { id } }) => !seen.has(id) && seen.add(id)),
    more: [...new Set(found.filter(({ more }) => more).map(({ kind }) => kind))],
  };
}

function named<Item extends { id: string; project: string }>(
  kind: string,
  list: List<Item, unknown>,
  summarize: (item: Item) => Summary,
): (snapshot: Snapshot, term: Term) => Promise<Found> {
  return async (snapshot, { text }) => {
    const slice = {
      filters: { q: text },
      sort: list.sorts[0],
      reversed: false,
      after: null,
      limit: NAMED_MAX,
    };
    const { items, last } = await list.page(snapshot, slice);
    return {
      kind,
      hits: items.map((item) => hit(kind, item, item.id === text, summarize(item))),
      more: last !== null,
    };
  };
}

function exactly<Item extends { id: string; project: string }>(
  kind: string,
  items: Item[],
  summarize: (item: Item) => Summary,
): Found {
  const hits = items.slice(0, EXACT_MAX).map((item) => hit(kind, item, true, summarize(item)));
  return { kind, hits, more: items.length > EXACT_MAX };
}

function hit(
  kind: string,
  { id, project }: { id: string; project: string },
  exact: boolean,
  summary: Summary,
): Hit {
  return { subject: { kind, id }, project, exact, ...summary };
}

function attemptSummary(item: AttemptItem): Summary {
  const { attempt, title, cohort, commit, occurredAt } = item;
  return {
    status: item.retracted
      ? "retracted"
      : item.criticalEvents.length > 0
        ? "critical"
        : (item.class ?? item.gate),
    title: title ?? `Attempt ${shortKey(attempt)}`,
    detail: line(
      cohort && cohortName(cohort),
      title && !attempt.startsWith("git:") && attempt,
      commit && shortCommit(commit),
    ),
    at: occurredAt,
  };
}

/** The attempts that have this commit, pull request or id, newest first. */
async function findAttempts(snapshot: Snapshot, term: Term): Promise<Attempt[]> {
  const { projects } = snapshot;
  const keyed = projects.map((project) => ids.attempt(project, term.text));
  const byName = await rowsAt(snapshot, attempts, [term.text, ...keyed]);
  const byCommit = await stateRows(
    snapshot,
    attempts,
    sql`select * from ${attempts} where commit_keys @> ${textArray([commitKey(term.commit)])}
      and ${among(attempts.project, projects)} and ${validAt(attempts, snapshot)}
      order by occurred_at desc, id limit ${EXACT_MAX + 1}`,
  );
  const found = byId([
    ...byName.filter(({ project }) => projects.includes(project)),
    ...(await findLinked(snapshot, term)),
    ...byCommit.filter(({ commits }) => commits.some((commit) => sameCommit(commit, term.commit))),
  ]);
  return sortBy([...found.values()], ({ occurredAt, id }) => [-occurredAt, id]);
}

async function findLinked(snapshot: Snapshot, term: Term): Promise<Attempt[]> {
  if (!term.pull) return [];
  const found = await selectEntries(
    snapshot.tx,
    sql`select * from ${entries} where body->'links' is not null and ${PULL_NUMBERS} @> ${textArray([term.pull.number])}
      and ${among(entries.project, snapshot.projects)} and position <= ${snapshot.watermark}
      order by position desc, seq desc limit ${LINKING_ENTRIES_MAX}`,
  );
  const linking = groupBy(found, ({ subject }) => subject);
  return (await rowsAt(snapshot, attempts, [...linking.keys()])).filter(({ id, report }) =>
    collectLinks(linking.get(id) ?? []).some((link) =>
      namesPull(term, link, report?.cohort.resource ?? null),
    ),
  );
}

/** The entry with this id, and the proofs of this commit, which a person may have made and no agent. */
async function findEntries(snapshot: Snapshot, term: Term): Promise<Entry[]> {
  const runs = await stateRows(
    snapshot,
    proofs,
    sql`select * from ${proofs} where ${among(proofs.project, snapshot.projects)} and not retracted
      and commit_key = ${commitKey(term.commit)} and ${validAt(proofs, snapshot)}
      order by occurred_at desc, id limit ${EXACT_MAX + 1}`,
  );
  const cited = runs
    .filter(({ commit }) => sameCommit(commit, term.commit))
    .flatMap(({ evidence }) => evidence);
  return (await loadEntries(snapshot.tx, [term.text, ...cited]))
    .filter(({ project, position }) => snapshot.ledgers.includes(project) && position <= snapshot.watermark)
    .reverse();
}
