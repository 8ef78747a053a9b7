import { randomUUID } from "node:crypto";
import type { Client } from "@/client/client";
import type { ActionReply } from "@/server/contract/replies/answers";
import type { Retraction } from "@/server/contract/requests/maintenance";
import { Failure } from "./failure";

type OnEntry = { action: Retraction | "payload.redact"; subject: string; reason: string; records?: number };

/** Anything but a confirmation is a failure. An entry never changes, so its revision is always 1. */
export async function actOnEntry(client: Client, request: OnEntry): Promise<ActionReply> {
  const reply = await client.act({ ...request, requestId: randomUUID(), expectedRevision: 1 });
  if (reply.state === "confirmed") return reply;
  throw new Failure(reply.reasons.map(({ text, next }) => `${text} ${next}`).join(" "));
}
