import type { ReactNode } from "react";
import { foldEvents } from "@/components/activity/events";
import { Ceiling } from "@/components/autonomy/ceiling";
import { Rates } from "@/components/autonomy/cohort-table";
import { FindingNotes } from "@/components/findings/finding-notes";
import { joined } from "@/components/item-link";
import { Link } from "@/components/link";
import { ResultStrip } from "@/components/pictures/result-strip";
import { streakWords } from "@/components/proofs/goal-status";
import { paths, type Scene } from "@/components/scene";
import { Status } from "@/components/status";
import { Subject, Where } from "@/components/table/cells";
import { activeFilters, ClearFilters } from "@/components/table/filters";
import { type Column, type Section, Table } from "@/components/table/table";
import { Ago } from "@/components/time";
import { Gate } from "@/components/verification/attempt-table";
import type { AttentionSection } from "@/server/contract/finding";
import type { AttentionItem } from "@/server/contract/replies/findings";
import type { AttentionSummary } from "@/server/contract/replies/page";
import { cohortName, line, plural, quoteCommands, shortCommit, shortKey } from "@/server/contract/wording";
import { groupBy } from "@/server/lib/collections";

const SECTIONS: Record<AttentionSection, string> = {
  decision: "Needs your decision",
  blocked: "Blocked or uncertain",
  verification: "Verification gaps",
  stale: "Stale or unknown",
  regression: "Regressions and other findings",
};

const RECENT_ROWS = 5;

/** Rows of every kind share the one table. */
type Line = {
  id: string;
  project: string;
  status: ReactNode;
  title: string;
  detail?: ReactNode;
  picture?: ReactNode;
  resource: string | null;
  time: string;
};

type Props = { scene: Scene; items: AttentionItem[]; summary: AttentionSummary };

export function AttentionTable({ scene, items, summary }: Props): ReactNode {
  const columns: Column<Line>[] = [
    { header: "State", kind: "state", cell: ({ status }) => status },
    {
      header: "Subject and reason",
      kind: "subject",
      cell: (line) => <LineSubject scene={scene} line={line} />,
    },
    { header: "Resource", kind: "aside", cell: (line) => <Where scene={scene} {...line} /> },
    { header: "Since", kind: "time", cell: ({ time }) => <Ago scene={scene} at={time} /> },
  ];
  const sections = [
    ...needs(scene, items, summary),
    ...(scene.params.after ? [] : below(scene, summary, new Set(items.map(({ id }) => id)))),
  ];
  return <Table scene={scene} caption="Attention" columns={columns} sections={sections} />;
}

function LineSubject({
  scene,
  line: { id, title, detail, picture },
}: {
  scene: Scene;
  line: Line;
}): ReactNode {
  const subject = (
    <Subject scene={scene} id={id} title={title}>
      {detail}
    </Subject>
  );
  if (!picture) return subject;
  return (
    <span className="beside">
      <span>{subject}</span>
      <span>{picture}</span>
    </span>
  );
}

function needs(scene: Scene, items: AttentionItem[], { sectionCounts }: AttentionSummary): Section<Line>[] {
  if (items.length === 0) {
    const empty = activeFilters(scene).some((name) => name !== "project") ? (
      <p>
        Nothing matches these filters, which says nothing about the rest. <ClearFilters scene={scene} />
      </p>
    ) : (
      `Nothing ${scene.snapshot.historical ? "needed" : "needs"} attention${scene.params.project ? ` in ${scene.params.project}` : ""}${scene.snapshot.partial ? " in the part that could be read" : ""}.`
    );
    return [{ title: "Needs attention", rows: [], empty }];
  }
  return [...groupBy(items, ({ section }) => section)].map(([section, own]) => ({
    title: SECTIONS[section],
    note: line(
      String(sectionCounts[section]),
      sectionCounts[section] !== own.length && `${own.length} on this page`,
    ),
    rows: own.map((item) => ({
      ...item,
      status: <Status status={item.status} />,
      detail: (
        <>
          {item.finding && <FindingNotes scene={scene} finding={item.finding} />} {wordDetail(item)}
        </>
      ),
      time: item.since,
    })),
  }));
}

/** Only the workbench's own next step is reworded. The rest may be a user's text. */
function wordDetail({ detail, reasons }: AttentionItem): string {
  const next = reasons[0]?.next ?? "";
  return detail.replace(next, quoteCommands);
}

function below(
  scene: Scene,
  { working, workingCount, goalCount, doubtful, earned, recent }: AttentionSummary,
  above: Set<string>,
): Section<Line>[] {
  const more = (view: string, text: string, state?: string): ReactNode => (
    <Link href={paths.view(scene, view, { state })}>{text}</Link>
  );
  const cohorts = earned.filter(({ id }) => !above.has(id));
  const changes = {
    title: "Changes to look at",
    note: joined([
      more("verification", "all broken", "broken"),
      more("verification", "all that need review", "awaiting_review"),
    ]),
    rows: doubtful.map((attempt) => ({
      ...attempt,
      status: <Gate attempt={attempt} />,
      title: attempt.title ?? shortKey(attempt.attempt),
      detail: line(
        attempt.cohort && cohortName(attempt.cohort),
        attempt.commit && shortCommit(attempt.commit),
        attempt.check?.summary,
      ),
      resource: attempt.cohort?.resource ?? null,
      time: attempt.occurredAt,
    })),
  };
  return [
    ...(doubtful.length > 0 ? [changes] : []),
    {
      title: "What still works",
      note: more("proofs", `${workingCount} of ${plural(goalCount, "goal")}`),
      empty: (
        <span className="muted">
          {goalCount > 0 ? "No goal has a fresh pass." : "No goal is defined, so nothing is known to work."}
        </span>
      ),
      rows: working.map((goal) => ({
        ...goal,
        status: <Status status="passed" />,
        picture: <ResultStrip results={goal.strip}>{streakWords(goal)}</ResultStrip>,
        time: goal.current?.occurredAt ?? scene.snapshot.asOf,
      })),
    },
    {
      title: "Earned autonomy",
      note: more("autonomy", "ceilings, not permission"),
      empty: (
        <span className="muted">
          {earned.length > 0 || above.size > 0 ? "No other cohort." : "No agent has reported an attempt."}
        </span>
      ),
      rows: cohorts.map((cohort) => ({
        ...cohort,
        status: <Ceiling cohort={cohort} />,
        title: cohortName(cohort.cohort),
        picture: <Rates cohort={cohort} />,
        resource: cohort.cohort.resource,
        time: cohort.activeAt,
      })),
    },
    {
      title: "Recent evidence",
      note: more("activity", "all of it", "evidence"),
      empty: <span className="muted">None.</span>,
      rows: foldEvents(recent)
        .slice(0, RECENT_ROWS)
        .map((entry) => ({
          ...entry,
          status: entry.result && <Status status={entry.result} />,
          detail: null,
          resource: null,
          time: entry.position,
        })),
    },
  ];
}
