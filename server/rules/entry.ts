import type { Cap, Decision } from "@/db/schema/autonomy";
import type { Delivery } from "@/db/schema/jobs";
import type { entries } from "@/db/schema/ledger";
import type { Observation } from "@/db/schema/sentinel";
import type { Sender } from "@/server/contract/access";
import type { Policy } from "@/server/contract/policy";
import type { ReasonCode } from "@/server/contract/reasons";
import type { CriterionState, Dimensions } from "@/server/contract/records/attempt";
import type { GoalStatus } from "@/server/contract/records/proof";
import type { EvidenceRecord } from "@/server/contract/records/record";
import type { ActionName, ActionState, AdmissionDecision } from "@/server/contract/requests/action";
import type { Review } from "@/server/contract/verdicts";
import type { Micros } from "@/server/lib/time";

/** The ledger of what belongs to no project: people and admins' tokens. No project key can look like it. */
export const INSTANCE = "@instance";

/** The sender of what the rules decide. */
export const WORKBENCH: Sender = { kind: "system", id: "workbench", name: "Workbench", role: "admin" };

/** The fields that intake adds to a record when it arrives. */
type Stamps = {
  attempt: {
    cohortId: string;
    outcomeId: string;
    bucket: string | null;
    /** The cohort's names, where the record spells them otherwise. */
    named?: Pick<Dimensions, "agent" | "model">;
  };
  proof: { goalVersion: number };
};

type RecordBodies = {
  [Record in EvidenceRecord as Record["type"]]: Omit<Record, "payload"> &
    (Record["type"] extends keyof Stamps ? Stamps[Record["type"]] : unknown);
};

/** What the proofs of one goal say about the attempt that made their commit. */
export type GoalCheck = {
  goalId: string;
  goal: string;
  title: string;
  commit: string | null;
  /** Null withdraws the check. */
  state: CriterionState | null;
  reason: ReasonCode;
  criticalBreak: boolean;
  evidence: string[];
};

/** A check is recorded again only when this changes. */
export function checkDigest({ state, reason, criticalBreak }: GoalCheck): string {
  return [state, reason, criticalBreak].join();
}

type Why = { reason: string | null };
type Sighted = { detector: string; subjectKind: string; subjectId: string; observation: Observation };

export type Bodies = RecordBodies & {
  "access.changed": { summary: string };
  "evidence.retracted": Why & { entries: string[] };
  "payload.redacted": Why & { digest: string };
  "payloads.expired": { count: number; days: number };
  "export.made": { what: string; format: string; at: Micros; filters: Record<string, unknown> };
  "verification.requested": Why & { attempt: string };
  "check.decided": Why & { attempt: string; tree: string; review: Review };
  "goal.checked": GoalCheck;
  "goal.status": Why & { goal: string; status: GoalStatus };
  "proof.requested": Why & { goal: string; commit: string | null };
  "runner.assigned": { goal: string; assigned: boolean };
  "schedule.fired": { goal: string; occurrence: Micros; missed: number };
  "notification.tried": Pick<Delivery, "webhook" | "host" | "title" | "state" | "detail" | "retryAt">;
  "notification.dropped": Pick<Delivery, "webhook" | "host" | "title">;
  "source.removed": { name: string };
  "finding.opened": Sighted;
  "finding.observed": Sighted;
  "finding.resolved": { title: string; resolution: ReasonCode };
  "finding.acknowledged": Why & { title: string };
  "finding.suppressed": Why & { title: string; until: Micros };
  "finding.unsuppressed": Why & { title: string };
  "finding.remediated": Why & { title: string };
  "finding.escalated": Why & { title: string };
  "autonomy.decided": Decision & Why;
  "autonomy.capped": Why & Pick<Cap, "match" | "level">;
  "autonomy.uncapped": Why & Pick<Cap, "match">;
  "proposal.decided": Why & { title: string; state: "accepted" | "declined" };
  "rules.adopted": { version: number; policy: Policy };
  "policy.updated": Why & { policy: Policy; changed: string[]; before?: Partial<Policy> };
  admission: {
    cohort: Dimensions;
    level: number;
    decision: AdmissionDecision;
    ceiling: number;
    reasons: ReasonCode[];
  };
  action: Why & {
    requestId: string;
    action: ActionName;
    expectedRevision: number;
    state: ActionState;
    reasons: ReasonCode[];
    revision: number;
  };
};

export type EntryType = keyof Bodies;

export type Envelope = Omit<typeof entries.$inferSelect, "type" | "body">;

export type Entry<Type extends EntryType = EntryType> = {
  [Each in Type]: Envelope & { type: Each; body: Bodies[Each] };
}[Type];

/** An entry before it has its place in the ledger. */
export type Draft<Type extends EntryType = EntryType> = {
  [Each in Type]: { type: Each; subject: string; body: Bodies[Each] } & Partial<
    Pick<Envelope, "id" | "sender" | "occurredAt" | "origin" | "payloadDigest" | "fingerprint">
  >;
}[Type];

export function ofType<Type extends EntryType>(all: Entry[], ...types: Type[]): Entry<Type>[] {
  return all.filter((entry) => types.includes(entry.type as Type)) as Entry<Type>[];
}

export function isByRules({ sender }: Pick<Entry, "sender">): boolean {
  return sender.kind === WORKBENCH.kind && sender.id === WORKBENCH.id;
}

/** A sender's time is never taken as later than its arrival, and an agent's own word on time is not taken. */
export function effectiveTime(entry: Entry): Micros {
  return entry.sender.role === "agent" ? entry.position : Math.min(entry.occurredAt, entry.position);
}

/** One subject's entries, less those that were retracted. */
export function unretracted(history: Entry[]): Entry[] {
  const gone = new Set(ofType(history, "evidence.retracted").flatMap((entry) => entry.body.entries));
  return history.filter((entry) => !gone.has(entry.id));
}

/** The entries about one kind of subject, known by its ids' prefix. An audit entry changes no state. */
export function aboutKind(all: Entry[], prefix: string): Entry[] {
  // A project is a subject too, and its key may begin with anything.
  return all.filter(
    ({ subject, project, type }) =>
      subject.startsWith(`${prefix}_`) && subject !== project && type !== "action",
  );
}
