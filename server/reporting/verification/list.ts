import { type SQL, sql } from "drizzle-orm";
import { cohorts } from "@/db/schema/reliability";
import { ATTEMPT_TEXT, type Attempt, attempts, CHECK_VERDICT, RARE_ATTEMPTS } from "@/db/schema/verification";
import { invalid } from "@/server/contract/parse";
import { explain, reasonsWhere } from "@/server/contract/reasons";
import { CRITERION_STATES } from "@/server/contract/records/attempt";
import { AttemptDetail, AttemptItem, type RoundReply } from "@/server/contract/replies/verifications";
import type { Filters } from "@/server/contract/requests/query";
import { CHECK_VERDICTS } from "@/server/contract/verdicts";
import { cohortName } from "@/server/contract/wording";
import { loadHistories } from "@/server/ledger/history";
import { textArray } from "@/server/ledger/sql";
import { rowAt, stateRows, validAt } from "@/server/ledger/state";
import { distinct, sortBy } from "@/server/lib/collections";
import { commitKey } from "@/server/lib/commits";
import { formatTime } from "@/server/lib/time";
import { loadTimeline } from "@/server/reporting/activity/timeline";
import { annotated, annotatedOne } from "@/server/reporting/annotations";
import { countedAttempts } from "@/server/reporting/autonomy/outcomes";
import { collectLinks, instant } from "@/server/reporting/item";
import { cohortsFitting, FILTERED_DIMENSIONS, loadChoices, ranOn } from "@/server/reporting/paging/choices";
import { cutPage } from "@/server/reporting/paging/in-memory";
import { between, equals, type Keyset, keysetState, type Partition } from "@/server/reporting/paging/keyset";
import type { List, Page } from "@/server/reporting/paging/list";
import { matching } from "@/server/reporting/paging/text-search";
import { type Snapshot, visible } from "@/server/reporting/snapshot";
import { withProbing } from "@/server/rules/attempts/checks";
import { computeGate } from "@/server/rules/attempts/gate";
import { currentRounds, listRounds } from "@/server/rules/attempts/rounds";
import { type Entry, ofType, unretracted } from "@/server/rules/entry";
import { classifyTry, isTry } from "@/server/rules/reliability/outcome";

const TRIES_SHOWN = 50;
const STATES = [
  ...CRITERION_STATES,
  "pending",
  "waiting",
  "awaiting_review",
  "rolled_back",
  ...CHECK_VERDICTS,
];

export const verificationList: List<AttemptItem, AttemptDetail> = {
  name: "verifications",
  filters: [
    "state",
    "severity",
    "resource",
    "capability",
    "agent",
    "model",
    "mission",
    "since",
    "until",
    "q",
    "cohort",
    "outcome",
    "verdict",
    "span",
  ],
  states: STATES,
  sorts: ["time"],
  schemas: { item: AttemptItem, detail: AttemptDetail },

  async page(snapshot, slice): Promise<Page<AttemptItem>> {
    const { filters } = slice;
    const isCounted = Boolean(filters.outcome ?? filters.verdict ?? filters.span);
    if (isCounted && !filters.cohort && (filters.span || !filters.since))
      throw invalid(
        "span goes with cohort, and outcome and verdict with cohort or since; give its id",
        "cohort",
      );
    const cohort = filters.cohort ? await rowAt(snapshot, cohorts, filters.cohort) : undefined;
    if (filters.cohort && !snapshot.projects.includes(cohort?.project ?? ""))
      return { items: [], last: null };
    const counted = isCounted ? await countedAttempts(snapshot, cohort, filters) : undefined;
    const keyset: Keyset = {
      partitions: [await choosePartition(snapshot, filters)],
      order: ["occurred_at", "id"],
      search: (q) =>
        sql`(${matching(ATTEMPT_TEXT, q)} or commit_keys @> ${textArray([commitKey(q.toLowerCase())])})`,
      // No attempt happened after it arrived, and this bound lets a past read start in the right place.
      where: [sql`occurred_at <= ${snapshot.watermark}`, counted, ...toConditions(filters)],
    };
    const rows = await keysetState(snapshot, attempts, keyset, slice);
    const { items, last } = cutPage(rows, ({ occurredAt, id }) => [occurredAt, id], slice.limit);
    return { items: await annotated(snapshot, items.map(attemptItem)), last };
  },

  async detail(snapshot, id): Promise<AttemptDetail | undefined> {
    const attempt = visible(snapshot, await rowAt(snapshot, attempts, id));
    if (!attempt) return undefined;
    const { model = null, costUsd = null, durationMs = null } = attempt.report ?? {};
    const history = unretracted((await loadHistories(snapshot, [id])).get(id) ?? []);
    const checking = ofType(history, "verification").find((entry) => entry.id === attempt.checked?.entry);
    const [record] = ofType(history, "attempt");
    const cited = history.flatMap((entry) => (entry.type === "goal.checked" ? entry.body.evidence : []));
    return {
      ...(await annotatedOne(snapshot, attemptItem(attempt))),
      model,
      costUsd,
      durationMs,
      conduct: record?.body.conduct ?? null,
      links: collectLinks(history),
      change: checking?.body.check
        ? { ...withProbing(checking.body.check, history), entry: checking.id }
        : null,
      sentAs: record?.body.named ? cohortName(record.body.cohort) : null,
      rounds: roundReplies(history, attempt),
      tries: await loadTries(snapshot, attempt),
      timeline: await loadTimeline(
        snapshot,
        attempt.project,
        [id],
        distinct([...attempt.evidence, ...cited.reverse()]),
      ),
    };
  },

  facets: (snapshot) => loadChoices(snapshot, { state: STATES, severity: ["critical"] }),
};

export function attemptItem(attempt: Attempt): AttemptItem {
  const {
    id,
    project,
    revision,
    evidence,
    report,
    retracted,
    cohortId,
    mission,
    commits,
    gate,
    criteria,
    verifiers,
    checked,
  } = attempt;
  const { latest, verdicts } = attempt.judgements;
  const tryClass = isTry(attempt) ? classifyTry(attempt) : null;
  // A critical break says the same as a confirmed one, and more.
  const critical = attempt.criticalEvents.some(({ code }) => code === "critical_break");
  const ofGate = attempt.reasons.filter((code) => !critical || code !== "break_confirmed");
  const beyondGate = reasonsWhere({
    did_not_run: report !== null && !retracted && tryClass === null,
    work_unfinished: tryClass !== null && report?.result !== "completed",
    work_rejected: latest?.verdict === "rejected",
    rolled_back: latest?.verdict === "rolled_back",
  });
  return {
    id,
    project,
    revision,
    reasons: distinct([...attempt.criticalEvents.map(({ code }) => code), ...beyondGate, ...ofGate]).map(
      explain,
    ),
    evidence,
    attempt: attempt.key,
    title: report?.title ?? null,
    occurredAt: formatTime(attempt.occurredAt),
    waiting: report === null,
    retracted,
    cohortId,
    cohort: report?.cohort ?? null,
    mission,
    workItem: report?.workItem ?? null,
    try: report?.try ?? null,
    result: report?.result ?? null,
    stopReason: report?.stopReason ?? null,
    class: tryClass,
    commit: commits[0] ?? null,
    commits,
    gate,
    criteria,
    verifiers,
    selfReported: attempt.selfReported,
    pending: attempt.requestedAt !== null,
    requestedAt: instant(attempt.requestedAt),
    judgement: latest && { verdict: latest.verdict, by: latest.by, at: formatTime(latest.at) },
    overridden: verdicts.includes("overridden"),
    criticalEvents: attempt.criticalEvents.map(({ code, about, cleared }) => ({
      reason: explain(code),
      about,
      cleared,
    })),
    verdict: checked?.verdict ?? null,
    check: checked && {
      summary: checked.summary,
      history: checked.history,
      size: checked.size,
      review: checked.review && { ...checked.review, at: formatTime(checked.review.at) },
    },
  };
}

function roundReplies(history: Entry[], { report }: Attempt): RoundReply[] {
  const rounds = listRounds(history, report?.cohort.agent);
  const current = new Set(currentRounds(rounds));
  return sortBy(rounds, ({ lineage, round, seq }) => [lineage, round, seq]).map((each) => {
    const { entry, verifier, round, independent, criteria, issues } = each;
    const { gate } = computeGate([], [{ ...each, independent: true }]);
    return {
      entry,
      verifier,
      goalId: each.goal?.id ?? null,
      round,
      current: current.has(each),
      independent,
      gate,
      criteria,
      issues,
    };
  });
}

async function loadTries(snapshot: Snapshot, { outcomeId }: Attempt): Promise<AttemptDetail["tries"]> {
  const query = sql`select * from ${attempts} where outcome_id = ${outcomeId} and ${validAt(attempts, snapshot)}
    order by report->'try', report->'seq' limit ${TRIES_SHOWN}`;
  const tries = (await stateRows(snapshot, attempts, query)).filter(isTry);
  return tries.map((each) => ({
    id: each.id,
    attempt: each.key,
    try: each.report.try,
    class: classifyTry(each),
  }));
}

/** A filter on a dimension is one on the cohorts that have it, each of which has its own range of an index. */
async function choosePartition(snapshot: Snapshot, filters: Filters): Promise<Partition> {
  const names = FILTERED_DIMENSIONS.filter((name) => filters[name] !== undefined);
  if (names.length === 0 && !filters.cohort) return { column: attempts.project, values: snapshot.projects };
  const fitting = (await cohortsFitting(snapshot, filters)).filter(({ id }) => id === (filters.cohort ?? id));
  return { column: attempts.cohortId, values: fitting.map(({ id }) => id) };
}

function isInState(state: string | undefined): SQL | undefined {
  if (state && Object.hasOwn(RARE_ATTEMPTS, state)) return RARE_ATTEMPTS[state as keyof typeof RARE_ATTEMPTS];
  return equals(CHECK_VERDICTS.some((verdict) => verdict === state) ? CHECK_VERDICT : attempts.gate, state);
}

function toConditions(filters: Filters): (SQL | undefined)[] {
  const { state, severity, mission, model } = filters;
  return [
    isInState(state),
    // An attempt has no severity but that of a critical event.
    severity && (severity === "critical" ? RARE_ATTEMPTS.critical : sql`false`),
    equals(attempts.mission, mission),

    ranOn(model),
    between(attempts.occurredAt, filters),
  ];
}
