import { deriveId, ids } from "@/server/contract/ids";
import type { Policy } from "@/server/contract/policy";
import type { Dimensions } from "@/server/contract/records/attempt";
import type { EvidenceRecord } from "@/server/contract/records/record";
import { maskAll } from "@/server/lib/mask";
import { loadPolicy, placeCohort } from "@/server/rules/policy/policy";
import type { Draft } from "./entry";
import { findBucket } from "./policy/policy";
import type { Store } from "./store";

type WithoutPayload<Each> = Each extends unknown ? Omit<Each, "payload"> : never;
export type Body = WithoutPayload<EvidenceRecord>;

/** The policy and goal versions at the time that a record arrives. Its entry keeps them, whatever changes later. */
export type Arrival = {
  policy: Policy;
  goalVersions: Map<string, number>;
  /** The ids of cohorts that exist under a spelling of their own. */
  spelledCohorts: Set<string>;
};

type Sent<Type extends Body["type"]> = Extract<Body, { type: Type }>;

export async function loadArrival(
  store: Store,
  records: Body[],
  goalVersions = new Map<string, number>(),
): Promise<Arrival> {
  const { policy } = await loadPolicy(store);
  const unusual = records.flatMap((record) => {
    const { asSpelled, usual } = record.type === "attempt" ? placeCohort(policy, record.cohort) : {};
    return asSpelled && differs(asSpelled, usual) ? ids.cohort(store.project, asSpelled) : [];
  });
  return { policy, goalVersions, spelledCohorts: new Set((await store.get("cohorts", unusual)).keys()) };
}

function differs(a: Dimensions, b: Dimensions | undefined): boolean {
  return a.agent !== b?.agent || a.model !== b.model;
}

/** Gives a record its subject. That of an attempt is given where its id may have more than one. */
export function toDraft(
  { sent, masked, subject }: { sent: Body; masked: Body; subject?: string | null },
  { policy, goalVersions, spelledCohorts }: Arrival,
): Draft {
  const { project } = sent;
  switch (masked.type) {
    case "attempt": {
      const { id, cohort, workItem } = sent as Sent<"attempt">;
      const { asSpelled, usual } = placeCohort(policy, cohort);
      const isRenamed = differs(asSpelled, usual) && !spelledCohorts.has(ids.cohort(project, asSpelled));
      const cohortId = ids.cohort(project, isRenamed ? usual : asSpelled);
      const stamps = {
        cohortId,
        outcomeId: ids.outcome(cohortId, workItem ?? id),
        bucket: findBucket(policy, cohort.model),
        ...(isRenamed && { named: maskAll({ agent: usual.agent, model: usual.model }) }),
      };
      return {
        type: "attempt",
        subject: subject ?? ids.attempt(project, id),
        body: { ...masked, ...stamps },
      };
    }
    case "verification":
    case "judgement":
    case "probe":
      return {
        type: masked.type,
        subject: subject ?? ids.attempt(project, (sent as typeof masked).attempt),
        body: masked,
      } as Draft;
    case "goal":
      return { type: "goal", subject: ids.goal(project, masked.key), body: masked };
    case "proof": {
      const { goal, commit, run } = masked;
      const goalVersion = masked.goalVersion ?? goalVersions.get(ids.goal(project, goal)) ?? 1;
      const proof = run
        ? deriveId("prf", project, goal, goalVersion, commit ?? null, run)
        : deriveId("prf", project, sent.id);
      return { type: "proof", subject: proof, body: { ...masked, goalVersion } };
    }
    case "scan":
      return { type: "scan", subject: ids.scan(project, masked), body: masked };
    case "source":
      return { type: "source", subject: ids.source(project, masked.name), body: masked };
    default:
      return { type: masked.type, subject: ids.mission(project, sent.mission ?? ""), body: masked } as Draft;
  }
}
