import { endpoint } from "@/app/api/v1/endpoint";
import { Problem } from "@/server/contract/problem";
import { ChangesReply } from "@/server/contract/replies/changes";
import { itemReply } from "@/server/contract/replies/common";
import { ComparisonReply } from "@/server/contract/replies/comparison";
import { OverviewReply } from "@/server/contract/replies/overview";
import { ChangeAudit, SearchReply } from "@/server/contract/replies/search";
import {
  ChangesQuery,
  ComparisonQuery,
  OverviewQuery,
  SearchQuery,
} from "@/server/contract/requests/inquiries";
import { Moment } from "@/server/contract/requests/query";
import { micros } from "@/server/lib/time";
import { selectChanges } from "@/server/reporting/changes/changes";
import { selectComparison } from "@/server/reporting/compare/comparison";
import { selectOverview } from "@/server/reporting/overview/overview";
import { selectAudit } from "@/server/reporting/search/audit";
import { selectSearch } from "@/server/reporting/search/search";
import { read } from "@/server/reporting/snapshot";
import { describeSnapshot } from "@/server/reporting/status";

export const INQUIRIES = [
  endpoint({
    method: "GET",
    path: "/overview",
    summary:
      "A period's changes by week and verdict, each set-up's record and cost, rollbacks, and what waits",
    query: OverviewQuery,
    reply: OverviewReply,
    handle: ({ db, caller, query }) => read(db, caller, query, (snapshot) => selectOverview(snapshot, query)),
  }),
  endpoint({
    method: "GET",
    path: "/search",
    summary: "Find a commit, a pull request, an id or a name",
    query: SearchQuery,
    reply: SearchReply,
    handle: ({ db, caller, query }) => read(db, caller, query, (snapshot) => selectSearch(snapshot, query.q)),
  }),
  endpoint({
    method: "GET",
    path: "/verifications/{id}/audit",
    summary: "Who made a change, what it was allowed to do then, what verified it, and who accepted it",
    query: Moment,
    reply: itemReply(ChangeAudit),
    handle: ({ db, caller, id, query }) =>
      read(db, caller, query, async (snapshot) => {
        const item = await selectAudit(snapshot, id);
        if (!item) throw new Problem("not_found", "There is no such item in verifications.");
        return { snapshot: await describeSnapshot(snapshot), item };
      }),
  }),
  endpoint({
    method: "GET",
    path: "/changes",
    summary: "What changed between two instants",
    query: ChangesQuery,
    reply: ChangesReply,
    handle: ({ db, caller, query }) =>
      read(db, caller, query, (snapshot) => selectChanges(snapshot, micros(query.since))),
  }),
  endpoint({
    method: "GET",
    path: "/compare",
    summary: "Compare two cohorts, or two models resource by resource",
    query: ComparisonQuery,
    reply: ComparisonReply,
    handle: ({ db, caller, query }) =>
      read(db, caller, query, (snapshot) => selectComparison(snapshot, query)),
  }),
];
