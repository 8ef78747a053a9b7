import { endpoint, itemsReply } from "@/app/api/v1/endpoint";
import { FolderView, NewFolder } from "@/server/contract/records/mission/folder";
import { REPORT_KINDS } from "@/server/contract/records/mission/lessons";
import { ReportValues } from "@/server/contract/replies/missions";
import { ReportQuery } from "@/server/contract/requests/query";
import { listFolders, registerFolder, removeFolder } from "@/server/jobs/folders";
import { downloadText } from "@/server/reporting/exports/download";
import { selectDraft } from "@/server/reporting/missions/proposals";
import { reportFile, selectReport } from "@/server/reporting/missions/report";
import { read } from "@/server/reporting/snapshot";

export const MISSIONS = [
  ...REPORT_KINDS.map((kind) =>
    endpoint({
      method: "GET",
      path: `/missions/{id}/reports/${kind}`,
      summary: `The ${kind} report of a mission, by its id or key`,
      query: ReportQuery,
      reply: ReportValues,
      async handle({ db, caller, id, query }): Promise<Response> {
        const report = await read(db, caller, query, (snapshot) => selectReport(snapshot, id, kind, query));
        return downloadText(reportFile(kind, report, query.format));
      },
    }),
  ),
  endpoint({
    method: "GET",
    path: "/proposals/{id}/draft",
    summary: "The sanitized issue draft of accepted feedback, as Markdown",
    handle: async ({ db, caller, id }) =>
      downloadText(await read(db, caller, {}, (snapshot) => selectDraft(snapshot, id))),
  }),
  endpoint({
    method: "GET",
    path: "/folders",
    summary: "List the mission folders that are read on a schedule",
    reply: itemsReply(FolderView),
    handle: async ({ db, caller }) => ({ items: await listFolders(db, caller) }),
  }),
  endpoint({
    method: "POST",
    path: "/folders",
    summary: "Register a mission folder, or change how it is read",
    body: NewFolder,
    reply: FolderView,
    status: 201,
    handle: ({ db, caller, body }) => registerFolder(db, caller, body),
  }),
  endpoint({
    method: "DELETE",
    path: "/folders/{id}",
    summary: "Stop reading a folder",
    status: 204,
    handle: ({ db, caller, id }) => removeFolder(db, caller, id),
  }),
];
