import type { ReactNode } from "react";
import { RateWithBar } from "@/components/pictures/interval-bar";
import type { Scene } from "@/components/scene";
import { Status } from "@/components/status";
import { Subject } from "@/components/table/cells";
import { type Column, Table } from "@/components/table/table";
import { Ago } from "@/components/time";
import type { CohortItem, Rate } from "@/server/contract/replies/cohorts";
import { cohortName, line, plural, rateWords } from "@/server/contract/wording";
import { Ceiling, setUpWords } from "./ceiling";

export function CohortTable({ scene, items }: { scene: Scene; items: CohortItem[] }): ReactNode {
  const several = scene.snapshot.projects.length > 1;
  const columns: Column<CohortItem>[] = [
    {
      header: "Ceiling",
      kind: "state",
      sort: "level",
      descending: true,
      cell: (cohort) => <Ceiling cohort={cohort} />,
    },
    {
      header: "Cohort",
      kind: "subject",
      sort: "name",
      cell: (cohort) => (
        <Subject scene={scene} id={cohort.id} title={cohortName(cohort.cohort)}>
          {line(several && cohort.cohort.resource && cohort.project, setUpWords(cohort))}{" "}
          <Flags cohort={cohort} />
        </Subject>
      ),
    },
    {
      header: "Verified passes",
      kind: "fact",
      sort: "rate",
      descending: true,
      cell: (cohort) => <Rates cohort={cohort} />,
    },
    {
      header: "Level changed",
      kind: "fact",
      extra: true,
      cell: ({ autonomy: { previous, earned, changedAt, proposed } }) =>
        previous !== null && (
          <span className="muted">
            From {previous} to {earned}
            {proposed === null && (
              <>
                , <Ago scene={scene} at={changedAt} />
              </>
            )}
          </span>
        ),
    },
    {
      header: "Active",
      kind: "time",
      sort: "time",
      descending: true,
      cell: ({ activeAt }) => <Ago scene={scene} at={activeAt} />,
    },
  ];
  return (
    <Table
      scene={scene}
      caption="Cohorts"
      columns={columns}
      sections={[{ rows: items }]}
      defaultSort="level"
    />
  );
}

/** The window, and all time under it where the two differ. */
export function Rates({
  cohort: { window, allTime, sinceRequalified, minDecided, autonomy },
}: {
  cohort: CohortItem;
}): ReactNode {
  if (sinceRequalified) {
    return (
      <>
        <RateWithBar rate={sinceRequalified} minDecided={minDecided} bar={autonomy.nextBar} />
        <span className="detail">Since it was requalified</span>
      </>
    );
  }
  const ever = rateWords(allTime, minDecided);
  const past = window.included === 0 && allTime.included > 0;
  return (
    <>
      <RateWithBar
        rate={past ? allTime : window}
        minDecided={minDecided}
        bar={past ? null : autonomy.nextBar}
      />
      <Grades rate={past ? allTime : window} />
      {allTime.included > window.included && (
        <span className="detail">
          {past ? "All time; nothing recent" : `All time: ${ever.count}${ever.rest}`}
        </span>
      )}
    </>
  );
}

/** What the passes rest on, and how much of the rest has had no verdict. */
function Grades({ rate: { proven, weak, failed, inconclusive, notTested } }: { rate: Rate }): ReactNode {
  const counts = Object.entries({ proven, weak, failed, inconclusive, "not tested": notTested }).filter(
    ([, count]) => count > 0,
  );
  return (
    proven + weak > 0 && (
      <span className="detail">{counts.map(([name, count]) => `${count} ${name}`).join(", ")}</span>
    )
  );
}

export function Flags({
  cohort: { autonomy, criticalEvents, state, reasons, outdated },
}: {
  cohort: CohortItem;
}): ReactNode {
  const { earned, ceiling, maximum, proposed, probation } = autonomy;
  return (
    <span className="flags">
      {outdated && <Status status="outdated" />}
      {criticalEvents > 0 && (
        <Status status="critical" quiet>
          {plural(criticalEvents, "critical event")}
        </Status>
      )}
      {proposed && <Status status="approval" quiet>{`Level ${proposed} awaits approval`}</Status>}
      {ceiling < earned && (
        <Status
          status="capped"
          quiet
        >{`${ceiling === maximum ? "Capped" : "Restricted"}, earned ${earned}`}</Status>
      )}
      {state === "stale" && <Status status="stale" quiet />}
      {probation && (
        <Status status="pending" quiet>
          On probation
        </Status>
      )}
      {reasons.some(({ code }) => code === "merged_work_only") && <span>Merged work only</span>}
    </span>
  );
}
