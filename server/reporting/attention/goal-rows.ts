import type { Goal } from "@/db/schema/proofs";
import type { AttentionItem } from "@/server/contract/replies/findings";
import { goalName } from "@/server/contract/wording";
import { formatTime, type Micros } from "@/server/lib/time";
import { goalItem } from "@/server/reporting/proofs/item";
import { goalTraits } from "@/server/reporting/proofs/list";
import { goalState, isStale, staleAt } from "@/server/rules/proofs/summary";
import type { AttentionRow } from "./row";

const DOUBTS = {
  stale: "has no fresh proof",
  not_run: "has never been proved",
  inconclusive: "ran and proved nothing",
  waiting: "has proofs, and no definition",
};

/** A goal of which nothing is known. Freshness is worked out here, so it shows before any sweep. */
export function goalRow(goal: Goal, asOf: Micros): AttentionRow[] {
  const status = findDoubt(goal, asOf);
  if (!status || goal.status !== "enabled") return [];
  const row = { id: goal.id, project: goal.project, section: "stale", severity: "medium", status } as const;
  const time = staleAt(goal) ?? goal.standing.current?.occurredAt ?? goal.since;
  const item = (): AttentionItem => {
    const { revision, reasons, evidence, title, resource, current } = goalItem(goal, asOf);
    return {
      ...row,
      revision,
      reasons,
      evidence,
      title: `${goalName(title)} ${DOUBTS[status]}`,
      detail: current?.detail ?? reasons.findLast(({ code }) => code !== "proof_requested")?.next ?? "",
      subject: { kind: "goal", id: goal.id },
      finding: null,
      resource,
      since: formatTime(time),
    };
  };
  return [{ ...row, item, traits: { ...goalTraits(goal, asOf), state: "stale", severity: "medium", time } }];
}

function findDoubt(goal: Goal, asOf: Micros): keyof typeof DOUBTS | null {
  if (!goal.definition) return "waiting";
  const state = goalState(goal);
  if (state === "not_run" || state === "inconclusive") return state;
  return isStale(goal, asOf) ? "stale" : null;
}
