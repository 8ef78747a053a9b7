import { sql } from "drizzle-orm";
import { missions } from "@/db/schema/missions";
import type { Goal } from "@/db/schema/proofs";
import { cohorts } from "@/db/schema/reliability";
import { type Finding, findings } from "@/db/schema/sentinel";
import { SEVERITIES, severityRank } from "@/server/contract/fields";
import type { Policy } from "@/server/contract/policy";
import { explain } from "@/server/contract/reasons";
import type { Change } from "@/server/contract/replies/changes";
import { cohortName, shortCommit, words } from "@/server/contract/wording";
import { loadSources } from "@/server/ledger/queries/sources";
import { among } from "@/server/ledger/sql";
import { allAt, spans, stateRows } from "@/server/ledger/state";
import type { Micros } from "@/server/lib/time";
import { type Assessed, assess, projectStates } from "@/server/reporting/autonomy/item";
import { loadSubjects } from "@/server/reporting/paging/subject-cache";
import { allGoals } from "@/server/reporting/proofs/item";
import type { Snapshot } from "@/server/reporting/snapshot";
import { goalState, isStale } from "@/server/rules/proofs/summary";
import { stateAt } from "@/server/rules/sentinel/finding";

/** One subject at one instant. It has changed when its label has. */
export type Reading = Pick<Change, "subject" | "project" | "status" | "title" | "detail"> & {
  label: string;
  /** Orders the states of one subject: below 0 is trouble, 0 is unknown, above 0 is sound. */
  rank: number;
  /** For a finding, the id of what it is about. */
  about?: string;
  /** For an open finding, when it last opened. */
  openedAt?: Micros;
  /** Nobody looks at it any more, which is no recovery. */
  isSetAside?: boolean;
  policy?: Policy;
};

export const REVOKED_RANK = -SEVERITIES.length - 1;

const RECOVERIES: Finding["resolution"][] = ["condition_cleared", "remediation_recorded"];

/** Every cohort, goal, open finding, source, mission and policy of the snapshot's projects. */
export async function loadReadings(snapshot: Snapshot): Promise<Reading[]> {
  const { projects, asOf } = snapshot;
  const assessed = await assess(snapshot, await loadSubjects(snapshot, cohorts, projects));
  const goals = (await allGoals(snapshot)).filter(({ project }) => projects.includes(project));
  const open = await stateRows(
    snapshot,
    findings,
    sql`select * from ${findings} where state <> 'resolved' and ${spans(findings, snapshot)} and ${among(findings.project, projects)}`,
  );
  const findProjectState = await projectStates(snapshot);
  return [
    ...assessed.map(cohortReading),
    ...goals.map((goal) => goalReading(goal, asOf)),
    ...open.map((finding) => findingReading(finding, asOf)),
    ...(await loadSources(snapshot, projects)).map(({ id, project, name, state, notes }) => ({
      subject: { kind: "source", id },
      project,
      status: state,
      title: `Source ${name}`,
      detail: notes[0] ?? null,
      label: state,
      rank: { current: 1, partial: -1, unavailable: -3 }[state],
    })),
    ...(await allAt(snapshot, missions, projects, sql`not retracted`)).map(
      ({ id, project, key, title, status }) => ({
        subject: { kind: "mission", id },
        project,
        status,
        title,
        detail: `Mission ${key}`,
        label: words(status),
        // That it is complete is its own word, and no recovery.
        rank: status === "blocked" ? -1 : 0,
      }),
    ),
    ...projects.map((project) => ({
      subject: { kind: "policy", id: project },
      project,
      status: "changed",
      title: `Policy of ${project}`,
      detail: null,
      label: `version ${findProjectState(project).version}`,
      policy: findProjectState(project).policy,
      rank: 0,
    })),
  ];
}

export function findingReading(finding: Finding, asOf: Micros): Reading {
  const { id, project, severity, observation, resolution } = finding;
  const state = stateAt(finding, asOf);
  const shared = {
    subject: { kind: "finding", id },
    project,
    title: observation.title,
    about: finding.subjectId,
  };
  return state === "resolved"
    ? {
        ...shared,
        status: state,
        detail: resolution && explain(resolution).text,
        label: state,
        rank: 1,
        isSetAside: !RECOVERIES.includes(resolution),
      }
    : {
        ...shared,
        status: severity,
        detail: observation.detail,
        label: `${severity}, ${state}`,
        openedAt: finding.openedAt,
        rank: severityRank(severity) - SEVERITIES.length,
      };
}

function cohortReading({ cohort, level: { decision }, authority }: Assessed): Reading {
  const { ceiling, earned, revoked, restrictions } = authority;
  const { capability, resource } = cohort.dimensions;
  const limit =
    ceiling < earned ? (restrictions.find(({ level }) => level === ceiling)?.code ?? "above_cap") : null;
  const why = decision.revoked?.code ?? limit ?? decision.reasons[0];
  const parts = [
    `level ${ceiling}`,
    ceiling < earned && `earned ${earned}`,
    decision.proposed && `${decision.proposed} proposed`,
  ];
  return {
    subject: { kind: "cohort", id: cohort.id },
    project: cohort.project,
    status: revoked ? "revoked" : decision.proposed ? "approval" : `level_${ceiling}`,
    title: `${cohortName(cohort.dimensions)}, ${capability}${resource ? ` in ${resource}` : ""}`,
    detail:
      why === "above_cap" ? "A maximum holds it below what it has earned." : why ? explain(why).text : null,
    label: revoked ? "revoked" : parts.filter(Boolean).join(", "),
    rank: revoked ? REVOKED_RANK : 1 + ceiling,
  };
}

function goalReading(goal: Goal, asOf: Micros): Reading {
  const { id, project, key, status, definition, standing } = goal;
  const [state, stale] = [goalState(goal), isStale(goal, asOf)];
  const broke = standing.firstFailing?.commit;
  const version = (definition?.version ?? 1) > 1 && `version ${definition?.version}`;
  const sound = { passed: stale ? 1 : 2, not_run: 0 }[state as string] ?? -1;
  return {
    subject: { kind: "goal", id },
    project,
    status: stale ? "stale" : state,
    title: definition?.title ?? key,
    detail: broke ? `First failed on ${shortCommit(broke)}.` : null,
    label: [words(state), stale && "stale", status !== "enabled" && status, version]
      .filter(Boolean)
      .join(", "),
    isSetAside: status === "archived",
    // A later run that proves nothing does not clear a failure.
    rank: standing.firstFailing
      ? severityRank(definition?.severity ?? "low") - SEVERITIES.length - 0.5
      : sound,
  };
}
