import { digest } from "@/server/evidence/ids";
import type { Envelope } from "./entry";

export const GENESIS = "0".repeat(64);

export type Linked = Omit<Envelope, "hash" | "fingerprint"> & { type: string };

/** Covers the body by its digest, so a history can be checked with its bodies withheld. */
export function chainHash(previous: string, entry: Linked): string {
  const { project, seq, position, id, type, schemaVersion, subject, occurredAt, sender, origin } = entry;
  return digest({
    previous,
    project,
    seq,
    position,
    id,
    type,
    schemaVersion,
    subject,
    occurredAt,
    sender,
    origin,
    bodyDigest: entry.bodyDigest,
    payloadDigest: entry.payloadDigest,
  });
}
