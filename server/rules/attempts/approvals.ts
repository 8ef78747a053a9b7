// A person's approval on a forge, which a verifier passes on as a judgement.

import type { CheckMark } from "@/db/schema/verification";
import { holds } from "@/server/contract/access";
import { APPROVALS } from "@/server/contract/records/attempt";
import type { RecordedCheck } from "@/server/contract/records/check";
import { sortBy } from "@/server/lib/collections";
import { sameCommit } from "@/server/lib/commits";
import { type Entry, effectiveTime, ofType } from "@/server/rules/entry";

export function isApproval({ body }: Entry<"judgement">): boolean {
  return APPROVALS.some((word) => word === body.verdict);
}

/** Each person's last word on what was checked stands. */
export function findApproval(history: Entry[], { head, tree }: RecordedCheck): CheckMark["review"] {
  const words = ofType(history, "judgement")
    .filter((entry) => isApproval(entry) && holds(entry.sender.role, "verify"))
    .filter(({ body }) => body.tree === tree || (head !== null && sameCommit(body.commit ?? null, head)));
  const last = new Map(
    sortBy(words, (entry) => [effectiveTime(entry), entry.seq]).map((entry) => [entry.body.by, entry]),
  );
  const approval = [...last.values()].find(({ body }) => body.verdict === "approved");
  if (!approval) return null;
  const { body, sender, position } = approval;
  const reason = `approved on the forge, as reported by ${sender.name}`;
  return { word: "accepted", by: body.by ?? sender.name, at: position, reason };
}
