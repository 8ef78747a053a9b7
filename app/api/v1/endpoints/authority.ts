import * as z from "zod";
import { endpoint } from "@/app/api/v1/endpoint";
import { PolicyFields } from "@/server/contract/policy";
import { ActionReply, AdmissionReply } from "@/server/contract/replies/answers";
import { toRef } from "@/server/contract/replies/common";
import { TrialReply } from "@/server/contract/replies/policies";
import { ActionRequest, AdmissionRequest } from "@/server/contract/requests/action";
import { act, lookUpAction } from "@/server/intake/actions/act";
import { askAdmission } from "@/server/intake/admission/admit";
import { tryPolicy } from "@/server/maintenance/trial/trial";
import { policyList } from "@/server/reporting/autonomy/policies";
import { LIST_OF_KIND } from "@/server/reporting/lists";
import { read } from "@/server/reporting/snapshot";

const STATUS = { confirmed: 200, uncertain: 202, denied: 403, conflicted: 409 };

export const AUTHORITY = [
  endpoint({
    method: "POST",
    path: "/admission",
    summary: "Ask whether an agent may work at a level now",
    query: z.object({ at: z.never("is not taken: admission has no past").optional() }),
    body: AdmissionRequest,
    reply: AdmissionReply,
    handle: ({ db, caller, body }) => askAdmission(db, caller, body),
  }),
  endpoint({
    method: "POST",
    path: "/actions",
    summary: "Take an action: confirmed (200), uncertain (202), denied (403) or conflicted (409)",
    body: ActionRequest,
    reply: ActionReply,
    handle: async ({ db, caller, body }) => {
      const answer = await act(db, caller, body);
      const list = LIST_OF_KIND[toRef(answer.subject)?.kind ?? ""] ?? policyList;
      const present =
        answer.state === "conflicted"
          ? await read(db, caller, {}, (snapshot) => list.detail(snapshot, answer.subject))
          : undefined;
      return Response.json({ ...answer, present }, { status: STATUS[answer.state] });
    },
  }),
  endpoint({
    method: "GET",
    path: "/actions/{requestId}",
    summary: "Look up the answer to one of your own requests",
    reply: ActionReply,
    handle: ({ db, caller, id }) => lookUpAction(db, caller, id),
  }),
  endpoint({
    method: "POST",
    path: "/policies/{id}/trial",
    summary: "Replay a project's history under other fields of its policy. It writes nothing",
    body: PolicyFields,
    reply: TrialReply,
    handle: ({ db, caller, id, body }) => tryPolicy(db, caller, id, body),
  }),
];
