import { type SQL, sql } from "drizzle-orm";
import { PROPOSAL_TEXT, type Proposal, proposals } from "@/db/schema/missions";
import { Problem } from "@/server/contract/problem";
import { explain, reasonsWhere } from "@/server/contract/reasons";
import { PROPOSAL_STATES } from "@/server/contract/records/mission/state";
import { ProposalDetail, ProposalItem } from "@/server/contract/replies/missions";
import { heldAt, rowAt, stateRows } from "@/server/ledger/state";
import { distinct } from "@/server/lib/collections";
import { formatTime } from "@/server/lib/time";
import { loadTimeline } from "@/server/reporting/activity/timeline";
import { cutPage } from "@/server/reporting/paging/in-memory";
import { between, equals, keysetState } from "@/server/reporting/paging/keyset";
import type { List, Page } from "@/server/reporting/paging/list";
import { matching } from "@/server/reporting/paging/text-search";
import { type Snapshot, visible } from "@/server/reporting/snapshot";
import type { ReportFile } from "./report";

const PROPOSALS_MAX = 1_000;
// Trackers refuse a longer address. The draft can still be downloaded.
const ISSUE_URL_LENGTH_MAX = 8_000;

export const proposalList: List<ProposalItem, ProposalDetail> = {
  name: "proposals",
  filters: ["state", "mission", "since", "until", "q"],
  states: PROPOSAL_STATES,
  sorts: ["time"],
  schemas: { item: ProposalItem, detail: ProposalDetail },

  async page(snapshot, slice): Promise<Page<ProposalItem>> {
    const { state, mission } = slice.filters;
    const where = [
      equals(proposals.state, state),
      mission ? fromMission(mission) : undefined,
      between(proposals.proposedAt, slice.filters),
    ];
    const partitions = [{ column: proposals.project, values: snapshot.projects }];
    const { items, last } = cutPage(
      await keysetState(
        snapshot,
        proposals,
        { partitions, order: ["proposed_at", "id"], where, search: (q) => matching(PROPOSAL_TEXT, q) },
        slice,
      ),
      ({ proposedAt, id }) => [proposedAt, id],
      slice.limit,
    );
    return { items: items.map(proposalItem), last };
  },

  async detail(snapshot, id): Promise<ProposalDetail | undefined> {
    const proposal = visible(snapshot, await rowAt(snapshot, proposals, id));
    return (
      proposal && {
        ...proposalItem(proposal),
        timeline: await loadTimeline(snapshot, proposal.project, [id], [proposal.entry]),
      }
    );
  },

  facets: async () => ({ state: PROPOSAL_STATES.map((value) => ({ value, count: null })) }),
};

export function fromMission(key: string): SQL {
  return sql`suggestion->'missions' ? ${key}`;
}

/** Oldest first. */
export function proposalsWhere(snapshot: Snapshot, projects: string[], where: SQL): Promise<Proposal[]> {
  const query = sql`select * from ${heldAt(snapshot, proposals, projects, where)}
    order by proposed_at, suggestion->>'key' limit ${PROPOSALS_MAX}`;
  return stateRows(snapshot, proposals, query);
}

export function proposalItem(proposal: Proposal): ProposalItem {
  const { id, project, revision, state, missionId, decision } = proposal;
  const { kind, title, detail, quotes, missions, quiet, feedback } = proposal.suggestion;
  const reasons = reasonsWhere({
    feedback_unclassified: state === "pending" && feedback?.class === "ambiguous",
    [`proposal_${state}` as const]: true,
  });
  return {
    id,
    project,
    revision,
    reasons: reasons.map(explain),
    evidence: distinct([proposal.entry, decision?.entry]),
    state,
    kind,
    title,
    detail,
    quotes,
    missionId,
    missions,
    quiet,
    proposedAt: formatTime(proposal.proposedAt),
    decision: decision && { by: decision.by, at: formatTime(decision.at), reason: decision.reason },
    feedback: feedback && {
      class: feedback.class,
      preview: feedback.draft,
      released: releasedDraft(proposal) !== null,
      issueUrl: issueUrl(proposal),
    },
  };
}

function releasedDraft({ state, suggestion }: Proposal): string | null {
  return state === "accepted" ? (suggestion.feedback?.draft ?? null) : null;
}

function issueUrl(proposal: Proposal): string | null {
  const { title, feedback } = proposal.suggestion;
  const body = releasedDraft(proposal);
  if (!body || !feedback?.tracker || !URL.canParse(feedback.tracker)) return null;
  const url = new URL(feedback.tracker);
  url.searchParams.set("title", title);
  url.searchParams.set("body", body);
  return url.href.length <= ISSUE_URL_LENGTH_MAX ? url.href : null;
}

/** The step that hands a draft out refuses, by itself, one that no operator has approved. */
export async function selectDraft(snapshot: Snapshot, id: string): Promise<ReportFile> {
  const proposal = visible(snapshot, await rowAt(snapshot, proposals, id));
  if (!proposal?.suggestion.feedback?.draft) throw new Problem("not_found", "There is no such draft.");
  const draft = releasedDraft(proposal);
  if (draft === null)
    throw new Problem("forbidden", "The draft is released only once an operator accepts its proposal.");
  return { name: `${proposal.id}.draft.md`, type: "text/markdown", text: draft };
}
