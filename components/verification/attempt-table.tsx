import type { ReactNode } from "react";
import { Fate } from "@/components/activity/fate";
import { Size } from "@/components/change/diff";
import { ItemLink } from "@/components/item-link";
import type { Scene } from "@/components/scene";
import { Status } from "@/components/status";
import { Subject, Where } from "@/components/table/cells";
import { type Column, Table } from "@/components/table/table";
import { Ago } from "@/components/time";
import { CRITERION_STATES, VERIFIER_KINDS } from "@/server/contract/records/attempt";
import type { AttemptItem } from "@/server/contract/replies/verifications";
import { REVIEW_STATES, VERDICT_STATES } from "@/server/contract/verdicts";
import { cohortName, line, plural, shortCommit, shortKey, words } from "@/server/contract/wording";

// An id that a command made up tells a reader nothing.
const GENERATED_ID = /^(?:run|check|turn)-[0-9a-f-]{12,}$/;

export function AttemptTable({ scene, items }: { scene: Scene; items: AttemptItem[] }): ReactNode {
  const columns: Column<AttemptItem>[] = [
    { header: "Gate", kind: "state", cell: (attempt) => <Gate attempt={attempt} /> },
    {
      header: "Attempt",
      kind: "subject",
      cell: (attempt) => (
        <Subject scene={scene} id={attempt.id} title={attempt.title ?? shortKey(attempt.attempt)}>
          {particulars(attempt)} <Caveats attempt={attempt} /> <Fate of={attempt} />
        </Subject>
      ),
    },
    {
      header: "Size or criteria",
      kind: "fact",
      cell: (attempt) =>
        attempt.check?.size ? (
          <>
            {plural(attempt.check.size.files, "file")} <Size {...attempt.check.size} />
          </>
        ) : (
          criteriaWords(attempt)
        ),
    },
    {
      header: "Verified by",
      kind: "fact",
      extra: true,
      cell: (attempt) => <span className="muted">{verifierWords(attempt)}</span>,
    },
    {
      header: "Resource",
      kind: "aside",
      extra: true,
      cell: ({ project, cohort }) => <Where scene={scene} project={project} resource={cohort?.resource} />,
    },
    {
      header: "When",
      kind: "time",
      sort: "time",
      descending: true,
      cell: ({ occurredAt }) => <Ago scene={scene} at={occurredAt} />,
    },
  ];
  return (
    <>
      <Counted scene={scene} first={items[0]} />
      <Table
        scene={scene}
        caption="Attempts"
        columns={columns}
        sections={[{ rows: items }]}
        defaultSort="time"
      />
    </>
  );
}

/** A check's verdict says more than the gate, as long as the two agree. */
export function Gate({
  attempt: { waiting, retracted, gate, verdict, check },
}: {
  attempt: AttemptItem;
}): ReactNode {
  if (retracted || waiting) return <Status status={retracted ? "retracted" : "waiting"} />;
  const word = check?.review?.word;
  const agrees = verdict && gate === (word ? REVIEW_STATES[word] : VERDICT_STATES[verdict]);
  return <Status status={agrees ? (word ?? verdict) : gate} />;
}

/** Says whose number this list stands behind. */
function Counted({ scene, first }: { scene: Scene; first?: AttemptItem }): ReactNode {
  const { cohort, outcome } = scene.params;
  if (!cohort || !first?.cohort) return null;
  return (
    <p className="inset small muted">
      Attempts of{" "}
      <ItemLink scene={scene} kind="cohort" id={cohort}>
        {cohortName(first.cohort)}
      </ItemLink>
      {outcome && ", one row for each outcome counted: the try that gave it its class"}.
    </p>
  );
}

/** A passed gate must not hide what else makes the attempt count against its cohort. */
export function Caveats({ attempt }: { attempt: AttemptItem }): ReactNode {
  const { criticalEvents, judgement, pending, gate } = attempt;
  const undone =
    judgement &&
    (judgement.verdict === "rejected" || judgement.verdict === "rolled_back") &&
    judgement.verdict;
  const critical = criticalEvents.length > 0;
  const unfinished = attempt.class === "failed" && gate !== "failed" && !undone && !critical;
  return (
    <>
      {unfinished && <Status status="failed">Counts as failed</Status>}{" "}
      {critical && <Status status="critical" />} {undone && <Status status={undone} />}{" "}
      {pending && (
        <Status status="pending" quiet>
          Re-verification pending
        </Status>
      )}
    </>
  );
}

function particulars({
  title,
  attempt,
  cohort,
  result,
  stopReason,
  class: tryClass,
  try: number,
  overridden,
}: AttemptItem): string {
  if (!cohort || !result) return "Evidence waits for this attempt";
  return line(
    title &&
      (attempt.startsWith("git:") ? shortCommit(attempt.slice(4)) : !GENERATED_ID.test(attempt) && attempt),
    cohortName(cohort),
    (number ?? 1) > 1 && `try ${number}`,
    tryClass === null ? "not counted" : result !== "completed" && `result ${words(result)}`,
    stopReason && words(stopReason),
    overridden && "overridden",
  );
}

function criteriaWords({ criteria }: AttemptItem): ReactNode {
  const counts = CRITERION_STATES.map(
    (state) => [criteria.filter((criterion) => criterion.state === state).length, words(state)] as const,
  );
  return (
    counts.flatMap(([count, state]) => (count > 0 ? [`${count} ${state}`] : [])).join(", ") || (
      <span className="muted">No criteria</span>
    )
  );
}

function verifierWords({ verifiers, selfReported }: AttemptItem): string {
  if (verifiers.length === 0) return selfReported > 0 ? "Self-reported only" : "Nobody";
  const kinds = VERIFIER_KINDS.filter((kind) => verifiers.some((verifier) => verifier.kind === kind));
  return `${kinds.join(" and ")}, round ${Math.max(...verifiers.map(({ round }) => round))}`;
}
