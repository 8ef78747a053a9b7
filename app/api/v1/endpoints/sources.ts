import * as z from "zod";
import { endpoint, itemsReply } from "@/app/api/v1/endpoint";
import { readOrigin } from "@/app/auth/address";
import {
  CommitLookup,
  CommitOwner,
  NewRepository,
  NewWebhook,
  RepositoryView,
  WebhookView,
} from "@/server/contract/jobs";
import { listRepositories, registerRepository, removeRepository } from "@/server/jobs/goals/repositories";
import { addWebhook, listWebhooks, removeWebhook } from "@/server/jobs/notifications/webhooks";
import { lookUpCommits } from "@/server/reporting/commits";
import { read } from "@/server/reporting/snapshot";

export const SOURCES = [
  endpoint({
    method: "POST",
    path: "/commits/lookup",
    summary: "The attempts that made some commits",
    body: CommitLookup,
    reply: itemsReply(CommitOwner),
    handle: async ({ db, caller, body }) => ({
      items: await read(db, caller, {}, (snapshot) => lookUpCommits(snapshot, body)),
    }),
  }),
  endpoint({
    method: "GET",
    path: "/repositories",
    summary: "List the repositories whose goals the runner may execute",
    reply: itemsReply(RepositoryView),
    handle: async ({ db, caller }) => ({ items: await listRepositories(db, caller) }),
  }),
  endpoint({
    method: "POST",
    path: "/repositories",
    summary: "Register a resource's repository, or change its path or branch",
    body: NewRepository,
    reply: RepositoryView,
    status: 201,
    handle: ({ db, caller, body }) => registerRepository(db, caller, body),
  }),
  endpoint({
    method: "DELETE",
    path: "/repositories/{id}",
    summary: "Stop running a repository's goals",
    status: 204,
    handle: ({ db, caller, id }) => removeRepository(db, caller, id),
  }),
  endpoint({
    method: "GET",
    path: "/webhooks",
    summary: "List webhooks, with their latest deliveries",
    reply: itemsReply(WebhookView),
    handle: async ({ db, caller }) => ({ items: await listWebhooks(db, caller) }),
  }),
  endpoint({
    method: "POST",
    path: "/webhooks",
    summary: "Send a project's notifications to an address",
    body: NewWebhook,
    reply: z.object({ id: z.string(), secret: z.string().describe("Shown only now") }),
    status: 201,
    handle: ({ db, caller, body, request }) =>
      addWebhook(db, caller, body, readOrigin(request.headers).origin),
  }),
  endpoint({
    method: "DELETE",
    path: "/webhooks/{id}",
    summary: "Stop sending to an address",
    status: 204,
    handle: ({ db, caller, id }) => removeWebhook(db, caller, id),
  }),
];
