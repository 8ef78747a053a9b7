import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import type { Cover, Finding, Observation } from "@/db/schema/sentinel";
import { type Severity, severityRank } from "@/server/contract/fields";
import type { FindingState } from "@/server/contract/finding";
import { deriveId } from "@/server/contract/ids";
import { type ReasonCode, reasonsWhere } from "@/server/contract/reasons";
import { distinct, type SortKey } from "@/server/lib/collections";
import { DAY, HOUR, type Micros } from "@/server/lib/time";
import type { Draft, Entry } from "@/server/rules/entry";

const ESCALATES_AFTER: Partial<Record<Severity, Micros>> = { critical: HOUR, high: DAY };

/** What one detector makes of one subject now. */
export type Sighting = {
  detector: string;
  subjectKind: string;
  subjectId: string;
  observation: Observation | null;
  /** Why the subject is no longer watched, if so. */
  setAside: "cohort_retired" | "goal_archived" | "goal_disabled" | "no_longer_watched" | null;
};

export function findingId(detector: string, subjectId: string): string {
  return deriveId("fnd", detector, subjectId);
}

/** The entry, if any, that brings a finding in line with what its detector sees. */
export function reconcile(
  finding: Finding | undefined,
  { setAside, observation, ...subject }: Sighting,
): Draft | null {
  const id = findingId(subject.detector, subject.subjectId);
  const open = finding?.state === "resolved" ? undefined : finding;
  const holds = observation?.causes.some((cause) => !finding?.remediated.includes(cause));
  const isRetired = setAside === "cohort_retired";
  if (!observation || !holds || (isRetired && observation.severity !== "critical")) {
    const resolution = (holds || !isRetired ? setAside : null) ?? "condition_cleared";
    return open
      ? { type: "finding.resolved", subject: id, body: { title: open.observation.title, resolution } }
      : null;
  }
  if (!open || hasWorsened(open, observation)) {
    return { type: "finding.opened", subject: id, body: { ...subject, observation } };
  }
  if (isDeepStrictEqual(observation, open.observation)) return null;
  return { type: "finding.observed", subject: id, body: { ...subject, observation } };
}

/** An acknowledgement answers what the operator saw, and not a cause that comes later. */
function hasWorsened({ state, severity, observation: seen }: Finding, now: Observation): boolean {
  if (severityRank(now.severity) < severityRank(severity)) return true;
  return (
    state === "acknowledged" &&
    (hasGrown(seen, now) || now.causes.some((cause) => !seen.causes.includes(cause)))
  );
}

function hasGrown(seen: Observation, now: Observation): boolean {
  return seen.extent !== undefined && (now.extent ?? 0) > seen.extent;
}

export function evolve(finding: Finding | undefined, entry: Entry): Finding {
  const next = apply(finding, entry);
  return { ...next, cover: chooseCover(next) };
}

/** Sorts before every other cover. */
export const SEVERAL_COHORTS = "*";

export function resourceCover(resource: string | null): string {
  return resource === null ? "resource" : `resource:${resource}`;
}

function chooseCover({
  id,
  state,
  severity,
  observation: { covers, context },
}: Omit<Finding, "cover">): string | null {
  if (state === "resolved" || !covers || (severity !== "critical" && severity !== "high")) return null;
  return "resource" in covers
    ? resourceCover(covers.resource)
    : (context.cohortId ?? `${SEVERAL_COHORTS}${id}`);
}

export function gravity({ severity, openedAt, id }: Finding): SortKey {
  return [severityRank(severity), openedAt, id];
}

/** The revision moves with what an operator decides on, not with each observation, or a busy agent could never be stopped. */
function apply(finding: Finding | undefined, entry: Entry): Omit<Finding, "cover"> {
  const at = entry.position;
  if (entry.type === "finding.opened") {
    return {
      ...entry.body,
      id: entry.subject,
      project: entry.project,
      revision: (finding?.revision ?? 0) + 1,
      state: "active",
      severity: entry.body.observation.severity,
      observations: (finding?.observations ?? 0) + 1,
      firstObserved: finding?.firstObserved ?? at,
      lastObserved: at,
      openedAt: at,
      suppressedUntil: null,
      escalatedAt: null,
      resolvedAt: null,
      resolution: null,
      remediated: finding?.remediated ?? [],
    };
  }
  assert(finding, `${entry.type} before the finding opened`);
  const moved = { ...finding, revision: finding.revision + 1, suppressedUntil: null };
  switch (entry.type) {
    case "finding.observed": {
      const { observation } = entry.body;
      const same =
        observation.severity === finding.severity &&
        !hasGrown(finding.observation, observation) &&
        isDeepStrictEqual(observation.causes, finding.observation.causes);
      return {
        ...finding,
        revision: finding.revision + Number(!same),
        severity: observation.severity,
        observation,
        observations: finding.observations + 1,
        lastObserved: at,
      };
    }
    case "finding.resolved":
      return { ...moved, state: "resolved", resolvedAt: at, resolution: entry.body.resolution };
    case "finding.remediated": {
      const remediated = distinct([...finding.remediated, ...finding.observation.causes]);
      return { ...moved, state: "resolved", resolvedAt: at, resolution: "remediation_recorded", remediated };
    }
    case "finding.acknowledged":
      return { ...moved, state: "acknowledged" };
    case "finding.suppressed":
      return { ...moved, state: "suppressed", suppressedUntil: entry.body.until };
    case "finding.unsuppressed":
      return { ...moved, state: "active" };
    case "finding.escalated":
      return { ...finding, escalatedAt: at };
    default:
      return finding;
  }
}

/** A suppression ends by itself, when read. */
export function stateAt({ state, suppressedUntil }: Finding, now: Micros): FindingState {
  return state === "suppressed" && (suppressedUntil ?? 0) <= now ? "active" : state;
}

export function isEscalated(finding: Finding, now: Micros): boolean {
  if (finding.state === "resolved") return false;
  if (finding.escalatedAt !== null) return true;
  const patience = ESCALATES_AFTER[finding.severity];
  const unattended = stateAt(finding, now) === "active" && !finding.observation.quiet;
  return unattended && patience !== undefined && now - finding.openedAt >= patience;
}

export function affectsAuthority({ cover }: Finding): boolean {
  return cover !== null;
}

export function covers(cover: Cover | null, cohortId: string, resource: string | null): boolean {
  if (!cover) return false;
  return "cohorts" in cover ? cover.cohorts.includes(cohortId) : cover.resource === resource;
}

export function listFindingReasons(finding: Finding, now: Micros): ReasonCode[] {
  if (finding.resolution) return [finding.resolution, finding.observation.reason];
  const state = stateAt(finding, now);
  return [
    finding.observation.reason,
    ...reasonsWhere({
      suppressed_affects_authority: state === "suppressed" && affectsAuthority(finding),
      finding_suppressed: state === "suppressed" && !affectsAuthority(finding),
      finding_acknowledged: state === "acknowledged",
      finding_escalated: isEscalated(finding, now),
    }),
  ];
}
