import assert from "node:assert/strict";
import type { Proof } from "@/db/schema/proofs";
import { ids } from "@/server/contract/ids";
import type { Counts, ProofResult } from "@/server/contract/records/proof";
import { distinct, type SortKey } from "@/server/lib/collections";
import { commitKey } from "@/server/lib/commits";
import { type Micros, micros } from "@/server/lib/time";
import { type Entry, effectiveTime, ofType, unretracted } from "@/server/rules/entry";

const GRAVEST_FIRST: ProofResult[] = ["failed", "runner_failure", "blocked", "inconclusive", "passed"];

/** When a proof finished or arrived plays no part, so a slow run of an older commit never replaces a newer one. */
export function proofOrder(proof: Pick<Proof, "orderedAt" | "requestedAt" | "key">): SortKey {
  return [proof.orderedAt, proof.requestedAt, proof.key];
}

export function isDecided(proof: Pick<Proof, "result">): boolean {
  return proof.result === "passed" || proof.result === "failed";
}

/** One proof, from its record or from the shards of its run. */
export function deriveProof(history: Entry[]): Proof {
  const standing = ofType(unretracted(history), "proof");
  const shards = standing.length > 0 ? standing : ofType(history, "proof");
  const [first] = shards;
  assert(first, "a proof without a record");
  const { body } = first;
  const given = (time: string | null | undefined): Micros | null =>
    time ? Math.min(micros(time), first.position) : null;
  return {
    id: first.subject,
    project: first.project,
    goalId: ids.goal(first.project, body.goal),
    goalVersion: body.goalVersion,
    orderedAt: given(body.commitTime) ?? given(body.requestedAt) ?? effectiveTime(first),
    requestedAt: given(body.requestedAt) ?? 0,
    key: body.id,
    occurredAt: Math.max(...shards.map(effectiveTime)),
    branch: body.branch ?? null,
    commit: body.commit ?? null,
    commitKey: body.commit ? commitKey(body.commit) : null,
    parent: body.parent ?? null,
    pinned: body.pinned ?? false,
    retracted: standing.length === 0,
    ...combineShards(shards.map((shard) => shard.body)),
    changedFiles: distinct(shards.flatMap((shard) => shard.body.changedFiles ?? [])),
    filesLeftOut: Math.max(...shards.map((shard) => shard.body.filesLeftOut ?? 0)),
    seq: first.seq,
    request: body.request ?? null,
    evidence: shards.map((shard) => shard.id),
  };
}

function combineShards(shards: Entry<"proof">["body"][]): Pick<Proof, "result" | "detail" | "counts"> {
  const counts = sum(shards.flatMap((shard) => shard.counts ?? []));
  const result =
    GRAVEST_FIRST.find((grave) => shards.some((shard) => shard.result === grave)) ?? "inconclusive";
  const detail = shards.find((shard) => shard.result === result)?.detail ?? null;
  const promised = Math.max(...shards.map((shard) => shard.shards ?? 1));
  if (result !== "passed") return { result, detail, counts };
  if (shards.length < promised) {
    return { result: "inconclusive", detail: `${shards.length} of ${promised} shards have reported`, counts };
  }
  if (counts && counts.tests <= counts.skipped)
    return { result: "inconclusive", detail: "No test ran", counts };
  return { result, detail, counts };
}

function sum([first, ...rest]: Counts[]): Counts | null {
  if (!first) return null;
  const total = { ...first };
  for (const counts of rest)
    for (const name of Object.keys(total) as (keyof Counts)[]) total[name] += counts[name];
  return total;
}
