import { type SQL, sql } from "drizzle-orm";
import { cohorts } from "@/db/schema/reliability";
import { FINDING_TEXT, FINDING_TRAITS, type Finding, findings } from "@/db/schema/sentinel";
import { SEVERITIES } from "@/server/contract/fields";
import { FINDING_STATES } from "@/server/contract/finding";
import { ids } from "@/server/contract/ids";
import { explain } from "@/server/contract/reasons";
import type { Dimensions } from "@/server/contract/records/attempt";
import { toRef } from "@/server/contract/replies/common";
import { FindingDetail, FindingItem } from "@/server/contract/replies/findings";
import type { Filters } from "@/server/contract/requests/query";
import { cohortName } from "@/server/contract/wording";
import { among } from "@/server/ledger/sql";
import { rowAt, subjectsAt } from "@/server/ledger/state";
import { distinct } from "@/server/lib/collections";
import { formatTime, type Micros } from "@/server/lib/time";
import { loadTimeline } from "@/server/reporting/activity/timeline";
import { instant } from "@/server/reporting/item";
import { loadChoices } from "@/server/reporting/paging/choices";
import { cutPage } from "@/server/reporting/paging/in-memory";
import { between, equals, equalsEach, keysetState } from "@/server/reporting/paging/keyset";
import type { List, Page } from "@/server/reporting/paging/list";
import { matching } from "@/server/reporting/paging/text-search";
import { type Snapshot, visible } from "@/server/reporting/snapshot";
import { findDetector } from "@/server/rules/sentinel/detectors";
import { affectsAuthority, isEscalated, listFindingReasons, stateAt } from "@/server/rules/sentinel/finding";

const COVERED_SHOWN = 20;
const STATES = [...FINDING_STATES, "open"];

export const findingList: List<FindingItem, FindingDetail> = {
  name: "findings",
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
    "subject",
  ],
  states: STATES,
  sorts: ["time"],
  schemas: { item: FindingItem, detail: FindingDetail },

  async page(snapshot, slice): Promise<Page<FindingItem>> {
    const { subject } = slice.filters;
    const partition = subject
      ? { column: findings.subjectId, values: [subject], where: among(findings.project, snapshot.projects) }
      : { column: findings.project, values: snapshot.projects };
    const where = [sql`opened_at <= ${snapshot.watermark}`, ...toConditions(snapshot, slice.filters)];
    const { items, last } = cutPage(
      await keysetState(
        snapshot,
        findings,
        {
          partitions: [partition],
          order: ["opened_at", "id"],
          where,
          search: (q) => matching(FINDING_TEXT, q),
        },
        slice,
      ),
      ({ openedAt, id }) => [openedAt, id],
      slice.limit,
    );
    return { items: items.map((finding) => findingItem(finding, snapshot.asOf)), last };
  },

  async detail(snapshot, id): Promise<FindingDetail | undefined> {
    const finding = visible(snapshot, await rowAt(snapshot, findings, id));
    if (!finding) return undefined;
    return {
      ...findingItem(finding, snapshot.asOf),
      covers: await coveredBy(snapshot, finding),
      timeline: await loadTimeline(snapshot, finding.project, [id], finding.observation.evidence),
    };
  },

  facets: (snapshot) => loadChoices(snapshot, { state: STATES, severity: SEVERITIES }),
};

export function findingItem(finding: Finding, asOf: Micros): FindingItem {
  const { id, project, revision, detector, severity, observation, observations } = finding;
  const { attemptId, cohortId, resource = null, mission = null } = observation.context;
  const state = stateAt(finding, asOf);
  return {
    id,
    project,
    revision,
    reasons: listFindingReasons(finding, asOf).map(explain),
    evidence: observation.evidence,
    detector,
    severity,
    state,
    title: observation.title,
    detail: observation.detail,
    subject: { kind: finding.subjectKind, id: finding.subjectId },
    related: distinct([
      finding.subjectId,
      attemptId,
      cohortId,
      finding.subjectKind === "signal" || finding.subjectKind === "series"
        ? ids.mission(project, mission ?? "")
        : null,
    ]).flatMap((each) => toRef(each) ?? []),
    resource,
    mission,
    affectsAuthority: affectsAuthority(finding),
    escalated: isEscalated(finding, asOf),
    remediable: findDetector(finding).remediable ?? false,
    observations,
    firstObserved: formatTime(finding.firstObserved),
    openedAt: formatTime(finding.openedAt),
    lastObserved: formatTime(finding.lastObserved),
    suppressedUntil: state === "suppressed" ? instant(finding.suppressedUntil) : null,
    resolvedAt: instant(finding.resolvedAt),
    dismissible: findDetector(finding).dismissible ?? false,
  };
}

async function coveredBy(snapshot: Snapshot, finding: Finding): Promise<FindingDetail["covers"]> {
  const { covers } = finding.observation;
  if (!covers || !affectsAuthority(finding)) return [];
  const where =
    "cohorts" in covers
      ? among(sql`id`, covers.cohorts)
      : sql`dimensions->>'resource' is not distinct from ${covers.resource}`;
  const rows = await snapshot.tx.execute<{ id: string; dimensions: Dimensions }>(sql`
    select id, dimensions from ${subjectsAt(snapshot, cohorts, [finding.project])} where ${where}
    order by active_at desc, id limit ${COVERED_SHOWN}`);
  return rows.map(({ id, dimensions }) => ({ id, name: cohortName(dimensions) }));
}

function toConditions(snapshot: Snapshot, filters: Filters): (SQL | undefined)[] {
  const { state } = filters;
  const stateNow = sql`case when state = 'suppressed' and suppressed_until <= ${snapshot.asOf} then 'active' else state end`;
  return [
    state && state !== "resolved" ? sql`state <> 'resolved'` : undefined,
    state === "open" ? undefined : equals(stateNow, state),
    equalsEach(FINDING_TRAITS, filters),
    between(findings.openedAt, filters),
  ];
}
