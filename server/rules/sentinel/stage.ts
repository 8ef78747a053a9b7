import type { Finding } from "@/db/schema/sentinel";
import { byId, distinct } from "@/server/lib/collections";
import { mapPaced } from "@/server/lib/pace";
import type { Micros } from "@/server/lib/time";
import { aboutKind, type Draft } from "@/server/rules/entry";
import { isTry } from "@/server/rules/reliability/outcome";
import { isRetired } from "@/server/rules/reliability/window";
import { proofRegression } from "@/server/rules/sentinel/detectors/proof-regression";
import type { Step, Sweep } from "@/server/rules/step";
import { DETECTORS } from "./detectors";
import { providerUnready } from "./detectors/provider-unready";
import { rollback } from "./detectors/rollback";
import { evolve, findingId, isEscalated, reconcile, type Sighting, stateAt } from "./finding";
import {
  findWaitingMissions,
  LOADERS,
  modelId,
  signalsIn,
  withCohortIds,
  withCohorts,
  withUndecided,
} from "./loaders";
import type { SubjectKind, Subjects } from "./subjects";

type Watched = { [Kind in SubjectKind]?: Subjects[Kind][] };

const KINDS = Object.keys(DETECTORS) as SubjectKind[];
const OPEN = { state: { not: "resolved" } } as const;

export async function sentinel(step: Step): Promise<void> {
  await step.evolve("findings", aboutKind(step.entries, "fnd"), evolve);
  const decided = await step.decide(() =>
    step.context.sweep ? reviewTime(step, step.context.sweep) : reviewChanges(step),
  );
  await step.evolve("findings", decided, evolve);
}

/** What the detectors make of the rows that the earlier stages changed. */
async function reviewChanges(step: Step): Promise<Draft[]> {
  const { store, project } = step;
  const tries = step.changedRows("attempts").filter(isTry);
  const cohorts = step.changedRows("cohorts");
  // Later outcomes of a cohort can resolve these, though their own subjects are unchanged.
  const detector = cohorts.length > 0 ? [rollback.name, providerUnready.name] : [];
  const dependent = await store.find("findings", { ...OPEN, project, detector });
  const failing = cohorts.filter(({ provider }) => provider?.failed).map(modelId);
  const arrived = new Set(tries.map(({ id }) => id));
  const earlier = subjectIds(dependent, "attempt").filter((id) => !arrived.has(id));
  return review(step, {
    attempt: [...(await withCohorts(step, tries)), ...(await load(step, "attempt", earlier))],
    outcome: await withCohorts(step, step.changedRows("outcomes")),
    cohort: await withUndecided(step, cohorts),
    model: await load(step, "model", [...failing, ...subjectIds(dependent, "model")]),
    goal: step.changedRows("goals"),
    source: step.changedRows("sources"),
    scan: step.changedRows("scanResults"),
    delivery: step.changedRows("deliveries"),
    mission: await withCohortIds(step, step.changedRows("missions")),
    series: step.changedRows("missionSeries"),
    signal: step.changedRows("missionSeries").flatMap(signalsIn),
  });
}

/** What the detectors make of the passing of time. "All else" is every open finding, and whatever can go stale. */
async function reviewTime(step: Step, { cohortIds, allElse }: Sweep): Promise<Draft[]> {
  const { store, project, now } = step;
  const watched: Watched = { cohort: await load(step, "cohort", cohortIds) };
  if (!allElse) return review(step, watched);

  const open = await store.find("findings", { ...OPEN, project });
  const due: Partial<Record<SubjectKind, { id: string }[]>> = {
    attempt: await store.find("attempts", { requestedAt: { not: null }, project }),
    mission: await findWaitingMissions(step),
  };
  watched.goal = await store.find("goals", { project });
  // Only another scan changes a result, and there can be thousands.
  for (const kind of KINDS.filter((each) => each !== "scan" && !watched[each])) {
    const ids = [...subjectIds(open, kind), ...(due[kind] ?? []).map(({ id }) => id)];
    Object.assign(watched, { [kind]: await load(step, kind, ids) });
  }
  const drafts = await review(step, watched);
  const settled = new Set(
    drafts.filter(({ type }) => type !== "finding.observed").map(({ subject }) => subject),
  );
  return [...drafts, ...open.filter(({ id }) => !settled.has(id)).flatMap((finding) => age(finding, now))];
}

/** Both hold when read. They are recorded so that open pages and webhooks hear of them. */
function age(finding: Finding, now: Micros): Draft[] {
  const about = { subject: finding.id, body: { title: finding.observation.title, reason: null } };
  const drafts: Draft[] = [];
  if (finding.state !== stateAt(finding, now)) drafts.push({ type: "finding.unsuppressed", ...about });
  if (!finding.escalatedAt && isEscalated(finding, now)) drafts.push({ type: "finding.escalated", ...about });
  return drafts;
}

async function review(step: Step, watched: Watched): Promise<Draft[]> {
  const ids = KINDS.flatMap((kind) => (watched[kind] ?? []).map(({ id }) => id));
  const known = byId(await step.store.find("findings", { subjectId: ids }));
  const withFindings = new Set([...known.values()].map(({ subjectId }) => subjectId));
  const findingOf = (detector: string, id: string): Finding | undefined =>
    withFindings.has(id) ? known.get(findingId(detector, id)) : undefined;
  const drafts: Draft[][] = [];
  for (const kind of KINDS) {
    const found = await mapPaced<Subjects[SubjectKind], Draft[]>(watched[kind] ?? [], (subject) =>
      look(kind, subject, findingOf, step.now).flatMap(
        (sighting) => reconcile(findingOf(sighting.detector, sighting.subjectId), sighting) ?? [],
      ),
    );
    drafts.push(found.flat());
  }
  return drafts.flat();
}

function look<Kind extends SubjectKind>(
  kind: Kind,
  subject: Subjects[Kind],
  findingOf: (detector: string, id: string) => Finding | undefined,
  now: Micros,
): Sighting[] {
  return DETECTORS[kind].flatMap(({ name, detect }) => {
    const finding = findingOf(name, subject.id);
    const open = finding?.state === "resolved" ? undefined : finding;
    const observation = detect(subject, now, open);
    if (!observation && !open) return [];
    const setAside = whySetAside(subject, name, now);
    return [{ detector: name, subjectKind: kind, subjectId: subject.id, observation, setAside }];
  });
}

/** A finding that ends because nobody looks any more must not read as a recovery. */
function whySetAside(subject: Subjects[SubjectKind], detector: string, now: Micros): Sighting["setAside"] {
  if ("cohort" in subject) return isRetired(subject.cohort, now) ? "cohort_retired" : null;
  if ("removed" in subject) return subject.removed ? "no_longer_watched" : null;
  if ("dropped" in subject) return subject.dropped ? "no_longer_watched" : null;
  if (!("standing" in subject)) return null;
  if (subject.status === "archived") return "goal_archived";
  // A disabled goal's regression stays open until a proof passes.
  return subject.status === "disabled" && detector !== proofRegression.name ? "goal_disabled" : null;
}

function load<Kind extends SubjectKind>(step: Step, kind: Kind, ids: string[]): Promise<Subjects[Kind][]> {
  return ids.length > 0 ? LOADERS[kind](step, distinct(ids)) : Promise.resolve([]);
}

function subjectIds(open: Finding[], kind: SubjectKind): string[] {
  return open.filter(({ subjectKind }) => subjectKind === kind).map(({ subjectId }) => subjectId);
}
