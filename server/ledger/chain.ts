import { deriveId, digest } from "@/server/contract/ids";
import type { Draft, Entry, Envelope } from "@/server/rules/entry";
import { RULES } from "@/server/rules/versions";

export const GENESIS = "0".repeat(64);

export type Linked = Omit<Envelope, "hash" | "fingerprint"> & { type: string };

/** Covers the body by its digest, so a history can be checked with its bodies withheld. */
export function chainHash(previous: string, entry: Linked): string {
  const { project, seq, position, id, type, schemaVersion, subject, occurredAt, sender, origin } = entry;
  const { bodyDigest, payloadDigest } = entry;
  return digest({
    bodyDigest,
    id,
    occurredAt,
    origin,
    payloadDigest,
    position,
    previous,
    project,
    schemaVersion,
    sender,
    seq,
    subject,
    type,
  });
}

/** The end of a chain so far. */
export type Tip = Pick<Envelope, "seq" | "position" | "hash">;

export const NO_ENTRIES: Tip = { seq: 0, position: 0, hash: GENESIS };

/** Gives each draft that it is called with the next place after the tip. The sender is that of one that names none. */
export function linker(
  start: Tip,
  { project, sender, position }: Pick<Envelope, "project" | "sender" | "position">,
): (draft: Draft) => Entry {
  let tip = start;
  return (draft) => {
    const seq = tip.seq + 1;
    const entry = {
      project,
      seq,
      position,
      id: draft.id ?? deriveId("ent", project, seq),
      type: draft.type,
      schemaVersion: RULES.version,
      subject: draft.subject,
      occurredAt: draft.occurredAt ?? position,
      sender: draft.sender ?? sender,
      origin: draft.origin ?? null,
      body: draft.body,
      bodyDigest: digest(draft.body),
      payloadDigest: draft.payloadDigest ?? null,
      fingerprint: draft.fingerprint ?? null,
      hash: "",
    } as Entry;
    entry.hash = chainHash(tip.hash, entry);
    tip = entry;
    return entry;
  };
}

/** Why this entry cannot follow the tip, or null if it can. */
export function linkFault(tip: Tip, entry: Linked & { hash: string; body: unknown }): string | null {
  const { seq } = entry;
  if (seq !== tip.seq + 1) return `Entry ${seq} stands where entry ${tip.seq + 1} should.`;
  if (digest(entry.body) !== entry.bodyDigest) return `The body of entry ${seq} does not match its digest.`;
  if (chainHash(tip.hash, entry) !== entry.hash) return `Entry ${seq} does not match its hash.`;
  return entry.position < tip.position ? `Entry ${seq} is dated before entry ${tip.seq}.` : null;
}

/** Why this release cannot read the entry, or null. */
export function versionFault({ seq, schemaVersion }: Linked): string | null {
  return schemaVersion > RULES.version
    ? `Entry ${seq} has schema version ${schemaVersion}, and this release reads up to ${RULES.version}. Upgrade the workbench.`
    : null;
}
