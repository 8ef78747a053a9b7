import { isDeepStrictEqual } from "node:util";
import type { Level } from "@/db/schema/autonomy";
import type { Entry } from "@/server/rules/entry";

export function evolveLevel(before: Level | undefined, entry: Entry<"autonomy.decided">): Level {
  const { reason: _reason, ...decision } = entry.body;
  const gist = (each?: Level["decision"]): unknown => [each?.level, each?.proposed, each?.revoked];
  const changed = !before || !isDeepStrictEqual(gist(decision), gist(before.decision));
  return {
    id: entry.subject,
    project: entry.project,
    revision: (before?.revision ?? 0) + Number(changed),
    decision,
    entry: entry.id,
    decidedAt: entry.position,
    changedAt: changed ? entry.position : before.changedAt,
    waiting: decision.revoked !== null || decision.proposed !== null,
    covered: decision.reasons.includes("covered_by_finding"),
  };
}
