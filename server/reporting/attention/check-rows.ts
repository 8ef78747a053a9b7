import { sql } from "drizzle-orm";
import type { Cohort } from "@/db/schema/reliability";
import { cohorts } from "@/db/schema/reliability";
import { attempts, RARE_ATTEMPTS } from "@/db/schema/verification";
import type { Policy } from "@/server/contract/policy";
import { explain } from "@/server/contract/reasons";
import { attemptName, cohortName, line, plural } from "@/server/contract/wording";
import { among } from "@/server/ledger/sql";
import { heldAt, rowsAt, stateRows, validAt } from "@/server/ledger/state";
import { groupBy } from "@/server/lib/collections";
import type { Micros } from "@/server/lib/time";
import { DAY, formatTime } from "@/server/lib/time";
import { projectStates } from "@/server/reporting/autonomy/item";
import { loadSubjects } from "@/server/reporting/paging/subject-cache";
import { allGoals } from "@/server/reporting/proofs/item";
import type { Snapshot } from "@/server/reporting/snapshot";
import { authorizedKeys } from "@/server/reporting/snapshot";
import type { Try } from "@/server/rules/reliability/outcome";
import { inOrder, isTry, isUnreviewed } from "@/server/rules/reliability/outcome";
import { selectWindow, tallyOutcomes } from "@/server/rules/reliability/window";
import type { AttentionRow } from "./row";
import { noticeRow, toRow } from "./row";

// The oldest come first, and the list of attempts has the rest.
const REVIEWS_MAX = 1_000;
const NEW_FOR = 30 * DAY;

/** The attempts whose checks wait for a person, in history or not, oldest first. */
export async function loadAwaitingReview(
  snapshot: Snapshot,
  projects: string[],
  isHistory: boolean,
): Promise<Try[]> {
  const waiting = sql`${RARE_ATTEMPTS.awaiting_review} and checked->>'history' = ${String(isHistory)}`;
  const query = sql`select * from ${heldAt(snapshot, attempts, projects, waiting)}
    order by occurred_at, id limit ${REVIEWS_MAX}`;
  const found = (await stateRows(snapshot, attempts, query)).filter(isTry);
  if (found.length === 0) return [];
  const siblings = sql`select * from ${attempts} where ${among(
    attempts.outcomeId,
    found.map(({ outcomeId }) => outcomeId),
  )} and ${validAt(attempts, snapshot)}`;
  const tries = groupBy(
    inOrder((await stateRows(snapshot, attempts, siblings)).filter(isTry)),
    ({ outcomeId }) => outcomeId,
  );
  return found.filter((attempt) => {
    const all = tries.get(attempt.outcomeId) ?? [];
    return isUnreviewed(attempt, all.slice(all.findIndex(({ id }) => id === attempt.id) + 1));
  });
}

export function reviewRow({
  id,
  project,
  revision,
  evidence,
  key,
  report,
  checked,
  mission,
  cohortId,
  occurredAt,
}: Try): AttentionRow {
  const title = `Review ${attemptName(key, report.title)}`;
  const detail = line(cohortName(report.cohort), checked?.summary);
  const time = checked?.at ?? occurredAt;
  return toRow({
    item: {
      id,
      project,
      revision,
      reasons: [explain("check_needs_review")],
      evidence,
      section: "decision",
      severity: "medium",
      status: "needs_review",
      title,
      detail,
      subject: { kind: "attempt", id },
      finding: null,
      resource: report.cohort.resource,
      since: formatTime(time),
    },
    traits: {
      ...report.cohort,
      cohort: cohortId,
      mission,
      state: "decision",
      severity: "medium",
      time,
      text: [id, title, detail],
    },
  });
}

/** For each repository whose history was read or whose goals the runner has, the agents' changes that nothing has checked. */
export async function uncheckedRows(snapshot: Snapshot): Promise<AttentionRow[]> {
  const findProjectState = await projectStates(snapshot);
  const watched = new Set(
    (await allGoals(snapshot)).flatMap(({ project, definition, schedule }) =>
      schedule ? `${project} ${definition?.resource}` : [],
    ),
  );
  const placeOf = ({ project, dimensions }: Cohort): string => `${project} ${dimensions.resource}`;
  // A cohort's place never changes, so the present rows tell which few a past instant needs.
  const present = await loadSubjects(
    { ...snapshot, watermark: snapshot.now },
    cohorts,
    authorizedKeys(snapshot),
  );
  const places = new Set([...watched, ...present.filter(({ mergedOnly }) => mergedOnly).map(placeOf)]);
  const wanted = present.filter((cohort) => places.has(placeOf(cohort)));
  const all =
    snapshot.asOf === snapshot.now
      ? wanted
      : await rowsAt(
          snapshot,
          cohorts,
          wanted.map(({ id }) => id),
        );
  return [...groupBy(all, placeOf)].flatMap(([place, own]) => {
    const { project = "", dimensions } = own[0] ?? {};
    const { policy, rules } = findProjectState(project);
    // A link to an instant before the upgrade shows what it showed.
    if (
      rules < 2 ||
      !dimensions?.resource ||
      !(watched.has(place) || own.some(({ mergedOnly }) => mergedOnly))
    )
      return [];
    const count = own.reduce((sum, cohort) => sum + countUnchecked(cohort, policy, snapshot.asOf), 0);
    if (count === 0) return [];
    return noticeRow({
      project,
      resource: dimensions.resource,
      code: "changes_unchecked",
      section: "verification",
      severity: "medium",
      status: "not_tested",
      title: `${plural(count, "change")} by agents ${count === 1 ? "has" : "have"} not been checked`,
      detail: null,
      time: Math.min(...own.map(({ knownAt }) => knownAt)),
    });
  });
}

/** All of a new cohort's history counts. Later only its window does, so that Attention can empty. */
function countUnchecked({ allTime, recent, knownAt }: Cohort, policy: Policy, asOf: Micros): number {
  const isAll = allTime.notTested === 0 || asOf - knownAt <= NEW_FOR;
  return (isAll ? allTime : tallyOutcomes(selectWindow(recent, policy, asOf))).notTested;
}
