import type { Finding } from "@/db/schema/sentinel";
import { ATTENTION_SECTIONS } from "@/server/contract/finding";
import type { Facets } from "@/server/contract/replies/common";
import { AttentionItem } from "@/server/contract/replies/findings";
import type { AttentionCounts, AttentionSummary } from "@/server/contract/replies/page";
import type { Filters } from "@/server/contract/requests/query";
import { loadWaitingLevels } from "@/server/ledger/queries/autonomy";
import { groupBy } from "@/server/lib/collections";
import { projectStates } from "@/server/reporting/autonomy/item";
import { countFacets, matchesFilters, takePage } from "@/server/reporting/paging/in-memory";
import { filtersFor, type List, type Page } from "@/server/reporting/paging/list";
import { allGoals } from "@/server/reporting/proofs/item";
import { authorizedKeys, once, type Snapshot } from "@/server/reporting/snapshot";
import { criticalEvent } from "@/server/rules/sentinel/detectors/critical-event";
import { proofFlaky } from "@/server/rules/sentinel/detectors/proof-flaky";
import { proofRegression } from "@/server/rules/sentinel/detectors/proof-regression";
import { verificationGap } from "@/server/rules/sentinel/detectors/verification-gap";
import { loadAwaitingReview, reviewRow, uncheckedRows } from "./check-rows";
import { cohortRow } from "./cohort-rows";
import { findingRow, needsAttention } from "./finding-rows";
import { goalRow } from "./goal-rows";
import { loadLoudFindings } from "./open-findings";
import { proposalRows } from "./proposal-rows";
import { type AttentionRow, attentionOrder } from "./row";
import { troubleRows } from "./trouble-rows";

/** Every row in the authorized scope, whatever the filter. A cause appears once, in its highest place. */
export const attentionRows = once(async (snapshot): Promise<AttentionRow[]> => {
  const { asOf } = snapshot;
  const projects = authorizedKeys(snapshot);
  const open = await loadLoudFindings(snapshot, projects);
  const findProjectState = await projectStates(snapshot);
  const waiting = await loadWaitingLevels(snapshot, projects);
  const revoked = new Set(waiting.filter(({ decision }) => decision.revoked).map(({ id }) => id));
  const failing = new Set(
    open.filter(({ detector }) => detector === proofRegression.name).map(({ subjectId }) => subjectId),
  );
  const revokeOf = ({ detector, observation: { context } }: Finding): string | null =>
    detector === criticalEvent.name && context.cohortId && revoked.has(context.cohortId)
      ? context.cohortId
      : null;
  const causes = groupBy(open, revokeOf);
  const unchecked = await uncheckedRows(snapshot);
  const isCounted = ({ detector, project, observation }: Finding): boolean =>
    detector === verificationGap.name &&
    unchecked.some((row) => row.project === project && row.traits.resource === observation.context.resource);
  const own = (causes.get(null) ?? []).filter(
    (finding) =>
      !isCounted(finding) &&
      needsAttention(finding, asOf) &&
      !(finding.detector === proofFlaky.name && failing.has(finding.subjectId)),
  );
  const explained = new Set(
    open.filter(({ detector }) => detector !== proofFlaky.name).map(({ subjectId }) => subjectId),
  );
  const goals = (await allGoals(snapshot)).filter(({ id }) => !explained.has(id));
  return [
    ...troubleRows(snapshot),
    ...waiting.map((level) => cohortRow(level, causes.get(level.id) ?? [], findProjectState(level.project))),
    ...own.map((finding) => findingRow(finding, asOf)),
    ...(await loadAwaitingReview(snapshot, projects, false)).map(reviewRow),
    ...unchecked,
    ...(await proposalRows(snapshot, projects)),
    ...goals.flatMap((goal) => goalRow(goal, asOf)),
  ];
});

export const attentionList: List<AttentionItem> = {
  name: "attention",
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
  ],
  states: [...ATTENTION_SECTIONS, "active", "acknowledged", "suppressed"],
  sorts: ["priority"],
  // Nothing may put a revocation last.
  irreversible: true,
  schemas: { item: AttentionItem, detail: AttentionItem },

  async page(snapshot, slice): Promise<Page<AttentionItem>> {
    const rows = (await attentionRows(snapshot)).filter((row) => isShown(snapshot, row, slice.filters));
    const { items, last } = takePage(rows, attentionOrder, slice);
    return { items: items.map((row) => row.item()), last };
  },

  detail: async (snapshot, id) => (await attentionRows(snapshot)).find((row) => row.id === id)?.item(),

  async facets(snapshot, filters): Promise<Facets> {
    const rows = (await attentionRows(snapshot)).filter((row) => isShown(snapshot, row, {}));
    return countFacets(
      rows.map(({ traits }) => traits),
      filters,
    );
  },
};

/** Over the authorized scope, so that no filter hides a critical item unsaid. */
export async function countAttention(snapshot: Snapshot, given: Filters): Promise<AttentionCounts> {
  const filters = filtersFor(attentionList, given);
  const rows = await attentionRows(snapshot);
  const critical = rows.filter(({ severity }) => severity === "critical");
  const hidden = critical.filter((row) => !isShown(snapshot, row, filters));
  return { total: rows.length, critical: critical.length, hiddenCritical: hidden.length };
}

/** How many rows each section has under these filters, on all pages. */
export async function countSections(
  snapshot: Snapshot,
  given: Filters,
): Promise<AttentionSummary["sectionCounts"]> {
  const filters = filtersFor(attentionList, given);
  const rows = (await attentionRows(snapshot)).filter((row) => isShown(snapshot, row, filters));
  return Object.fromEntries(
    [...groupBy(rows, ({ section }) => section)].map(([name, own]) => [name, own.length]),
  );
}

function isShown({ projects }: Snapshot, { project, traits }: AttentionRow, filters: Filters): boolean {
  return projects.includes(project) && matchesFilters(traits, filters);
}
