import * as z from "zod";
import { endpoint, itemsReply } from "@/app/api/v1/endpoint";
import { oneOf } from "@/server/contract/fields";
import {
  Check,
  PartStatus,
  RebuildReply,
  RetentionReply,
  RetractionPreview,
} from "@/server/contract/replies/maintenance";
import { RETRACTIONS, Retention } from "@/server/contract/requests/maintenance";
import { Moment } from "@/server/contract/requests/query";
import { setRetention } from "@/server/intake/retention";
import { backUp } from "@/server/maintenance/backup";
import { examine } from "@/server/maintenance/doctor";
import { metricsText } from "@/server/maintenance/metrics";
import { rebuildProject } from "@/server/maintenance/rebuild";
import { previewRetraction } from "@/server/maintenance/retraction-preview";
import { selectHealth, selectRetention } from "@/server/reporting/settings/health";
import { read } from "@/server/reporting/snapshot";

const InProject = Moment.pick({ project: true });

export const MAINTENANCE = [
  endpoint({
    method: "GET",
    path: "/activity/{id}/retraction",
    summary: "What retracting this record, or the import that brought it, would change. For operators",
    query: z.object({ action: oneOf(RETRACTIONS).default("evidence.retract") }),
    reply: RetractionPreview,
    handle: ({ db, caller, id, query }) => previewRetraction(db, caller, query.action, id),
  }),
  endpoint({
    method: "GET",
    path: "/status",
    summary:
      "Each project's ledger, state, sweep and sources: version, watermark, last good refresh and error",
    query: InProject,
    reply: itemsReply(PartStatus),
    handle: async ({ db, caller, query }) => ({ items: await read(db, caller, query, selectHealth) }),
  }),
  endpoint({
    method: "GET",
    path: "/retention",
    summary: "How long each project keeps payloads, and how many it has in each state",
    query: InProject,
    reply: itemsReply(RetentionReply),
    handle: async ({ db, caller, query }) => ({ items: await read(db, caller, query, selectRetention) }),
  }),
  endpoint({
    method: "PUT",
    path: "/projects/{key}/retention",
    summary: "Set how long a project keeps payloads",
    body: Retention,
    status: 204,
    handle: ({ db, caller, id, body }) => setRetention(db, caller, id.toLowerCase(), body),
  }),
  endpoint({
    method: "POST",
    path: "/projects/{key}/rebuild",
    summary: "Fold a project's state afresh from its ledger. A rebuild that fails answers with its error",
    reply: RebuildReply,
    handle: ({ db, caller, id }) => rebuildProject(db, caller, id.toLowerCase()),
  }),
  endpoint({
    method: "POST",
    path: "/doctor",
    summary:
      "Check the settings, the chains, the payloads, and state against a fresh fold. It changes nothing",
    query: InProject,
    reply: itemsReply(Check),
    handle: async ({ db, caller, query }) => ({ items: await examine(db, caller, query.project) }),
  }),
  endpoint({
    method: "POST",
    path: "/backup",
    summary: "The whole workbench, its secrets too, as gzipped NDJSON. For admins",
    handle: ({ db, caller }) => backUp(db, caller),
  }),
  endpoint({
    method: "GET",
    path: "/metrics",
    summary: "Metrics in Prometheus's text format. For admins",
    handle: async ({ db, caller }) =>
      new Response(await metricsText(db, caller), {
        headers: { "content-type": "text/plain; version=0.0.4; charset=utf-8", "cache-control": "no-store" },
      }),
  }),
];
