import * as z from "zod";
import { type Endpoint, endpoint } from "@/app/api/v1/endpoint";
import { itemReply, listReply, Updates } from "@/server/contract/replies/common";
import { ListQuery, Moment, UpdatesQuery } from "@/server/contract/requests/query";
import { micros } from "@/server/lib/time";
import { selectPayload } from "@/server/reporting/activity/list";
import { attentionList, countAttention } from "@/server/reporting/attention/list";
import { LISTS } from "@/server/reporting/lists";
import { type List, readAt, selectItem, selectList } from "@/server/reporting/paging/list";
import { read } from "@/server/reporting/snapshot";
import { selectUpdates } from "@/server/reporting/updates";

export const READING = [
  ...LISTS.flatMap(listEndpoints),
  endpoint({
    method: "GET",
    path: "/activity/{id}/payload",
    summary: "An entry's payload, as plain text. For operators",
    handle: async ({ db, caller, id }) =>
      new Response(await read(db, caller, {}, (snapshot) => selectPayload(snapshot, id)), {
        headers: { "content-type": "text/plain; charset=utf-8", "cache-control": "no-store" },
      }),
  }),
  endpoint({
    method: "GET",
    path: "/updates",
    summary: "Whether anything has come since a watermark",
    query: UpdatesQuery,
    reply: Updates,
    handle: ({ db, caller, query }) =>
      read(db, caller, query, (snapshot) => selectUpdates(snapshot, micros(query.since))),
  }),
];

function listEndpoints(list: List<unknown>): Endpoint[] {
  const counted = list === attentionList;
  const states = list.states.length > 0 ? ` States: ${list.states.join(", ")}.` : "";
  return [
    endpoint({
      method: "GET",
      path: `/${list.name}`,
      summary: `List ${list.name}. Filters: ${["project", ...list.filters].join(", ")}.${states} Orders: ${list.sorts.join(", ")}.`,
      query: ListQuery,
      reply: listReply(list.schemas.item, counted ? { hiddenCritical: z.int() } : {}),
      handle: ({ db, caller, query }) =>
        readAt(db, caller, list, query, async (snapshot, place) => {
          const reply = await selectList(snapshot, list, place);
          if (!counted) return reply;
          const { hiddenCritical } = await countAttention(snapshot, place.query);
          return { ...reply, hiddenCritical };
        }),
    }),
    endpoint({
      method: "GET",
      path: `/${list.name}/{id}`,
      summary: `One item of ${list.name}, with its explanation and evidence`,
      query: Moment,
      reply: itemReply(list.schemas.detail),
      handle: ({ db, caller, id, query }) =>
        read(db, caller, query, (snapshot) => selectItem(snapshot, list, id)),
    }),
  ];
}
