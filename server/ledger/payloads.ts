import { and, eq, type SQL, sql } from "drizzle-orm";
import { payloads } from "@/db/schema/ledger";
import { sha256 } from "@/server/contract/ids";
import { PAYLOAD_BYTES_MAX } from "@/server/contract/limits";
import type { ActionRequest } from "@/server/contract/requests/action";
import { mask } from "@/server/lib/mask";
import { type Effect, refuse } from "@/server/rules/effect";
import type { Draft, Entry } from "@/server/rules/entry";
import type { Commit } from "./commit";
import { insertRows } from "./sql";
import type { View } from "./state";

export type Payload = { digest: string; text: string; bytes: number; cut: boolean };

const CUT_MARK = "\n[… cut …]\n";
// Leaves room for the mark, and for a character that the cut splits.
const END_BYTES = PAYLOAD_BYTES_MAX / 2 - 32;

/** Masks before it cuts, since half of a secret is not recognised. */
export function preparePayload(sent: string): Payload {
  const masked = mask(sent);
  const bytes = Buffer.from(masked);
  const cut = bytes.length > PAYLOAD_BYTES_MAX;
  const text = cut ? `${bytes.subarray(0, END_BYTES)}${CUT_MARK}${bytes.subarray(-END_BYTES)}` : masked;
  return { digest: sha256(text), text, bytes: bytes.length, cut };
}

/** What was redacted stays redacted when it is sent again. */
export async function storePayloads(
  { write, watermark }: Commit,
  project: string,
  sent: Payload[],
): Promise<void> {
  if (sent.length === 0) return;
  const unique = new Map(sent.map((payload) => [payload.digest, payload]));
  const rows = [...unique.values()].map((payload) => ({
    ...payload,
    project,
    state: "kept",
    storedAt: watermark,
  }));
  const again = sql`on conflict (project, digest) do update
    set state = 'kept', text = excluded.text, stored_at = excluded.stored_at where payloads.state <> 'redacted'`;
  await write(insertRows(payloads, rows, again));
}

export function isPayload(project: string, digest: string | null): SQL | undefined {
  return and(eq(payloads.project, project), eq(payloads.digest, digest ?? ""));
}

/** An expired payload can be redacted too, so that it is not stored when it is sent again. */
export async function redact({ tx }: View, entry: Entry, { reason = null }: ActionRequest): Promise<Effect> {
  const { digest, state } = payloads;
  const [found] = await tx
    .select({ digest, state })
    .from(payloads)
    .where(isPayload(entry.project, entry.payloadDigest));
  if (!found) return refuse("no_payload");
  if (found.state === "redacted") return refuse("no_change");
  return [{ type: "payload.redacted", subject: entry.id, body: { digest: found.digest, reason } }];
}

export function eraseRedacted({ write }: Commit, project: string, drafts: Draft[]): Promise<void> {
  const erase = (digest: string): SQL =>
    sql`update ${payloads} set state = 'redacted', text = null where ${isPayload(project, digest)}`;
  return write(drafts.flatMap(({ type, body }) => (type === "payload.redacted" ? erase(body.digest) : [])));
}
