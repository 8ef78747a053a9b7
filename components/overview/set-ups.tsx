import type { ReactNode } from "react";
import { ItemLink, joined } from "@/components/item-link";
import { RateWithBar } from "@/components/pictures/interval-bar";
import type { Scene } from "@/components/scene";
import { Status } from "@/components/status";
import { type Column, Table } from "@/components/table/table";
import { partWords, perPassWords, shareOf, trendWords } from "@/server/contract/overview-wording";
import type { OverviewReply, Part, SetUp } from "@/server/contract/replies/overview";
import { cohortName, line } from "@/server/contract/wording";
import { Counted } from "./counted";

export function SetUps({
  scene,
  overview: { period, trend, setUps },
}: {
  scene: Scene;
  overview: OverviewReply;
}): ReactNode {
  const counted = (
    { id }: SetUp,
    outcome: string,
    text: string,
    span: typeof trend.later = period,
  ): ReactNode => (
    <Counted scene={scene} span={span} where={{ cohort: id, outcome }}>
      {text}
    </Counted>
  );
  const part = (setUp: SetUp, outcome: "falselyDone" | "sentBack", all: string): ReactNode => {
    const { count, of } = setUp[outcome];
    if (of === 0) return <span className="muted">Not measured</span>;
    return counted(setUp, count > 0 ? outcome : all, partWords({ count, of }));
  };
  const half = (setUp: SetUp, name: keyof typeof trend, passes: Part = setUp.trend[name]): ReactNode =>
    passes.of > 0 ? counted(setUp, "included", partWords(passes), trend[name]) : "none";
  const columns: Column<SetUp>[] = [
    {
      header: "Level",
      kind: "state",
      cell: ({ revoked, paused, ceiling }) =>
        revoked || paused ? (
          <Status status={revoked ? "revoked" : "paused"} />
        ) : (
          <span className="status">Level {ceiling}</span>
        ),
    },
    {
      header: "Set-up",
      kind: "subject",
      cell: ({ id, project, cohort, next }) => (
        <>
          <ItemLink scene={scene} kind="cohort" id={id}>
            {cohortName(cohort)}
          </ItemLink>
          <span className="detail">{placeWords(scene, project, cohort)}</span>
          <span className="detail">{next}</span>
        </>
      ),
    },
    {
      header: "Passed verification",
      kind: "figure",
      cell: (setUp) => (
        <RateWithBar
          rate={shareOf(setUp)}
          minDecided={setUp.minDecided}
          bar={null}
          link={(count) => counted(setUp, "included", count)}
        />
      ),
    },
    {
      header: "Trend",
      kind: "figure",
      cell: (setUp) => {
        const { direction } = setUp.trend;
        const { headline } = trendWords(setUp);
        return (
          <>
            {direction ? (
              <Status status={direction === "better" ? "promoted" : "demoted"}>{headline}</Status>
            ) : (
              headline
            )}
            <span className="detail">
              {joined([half(setUp, "earlier"), half(setUp, "later")], ", then ")}
            </span>
          </>
        );
      },
    },
    { header: "Said done, was not", kind: "figure", cell: (setUp) => part(setUp, "falselyDone", "passed") },
    { header: "Sent back", kind: "figure", cell: (setUp) => part(setUp, "sentBack", "followed") },
    {
      header: "Cost per pass",
      kind: "figure",
      cell: (setUp) => {
        const { headline, detail } = perPassWords(setUp);
        if (!detail) return <span className="muted">{headline}</span>;
        return (
          <>
            {counted(setUp, "included", headline)}
            <span className="detail">{detail}</span>
          </>
        );
      },
    },
  ];
  const empty = "No agent made a change in this period.";
  return <Table scene={scene} caption="Set-ups" columns={columns} sections={[{ rows: setUps, empty }]} />;
}

/** What tells it from another set-up of the same name. */
function placeWords(
  { snapshot }: Scene,
  project: string,
  { resource, capability, harness, config }: SetUp["cohort"],
): string {
  return line(
    snapshot.projects.length > 1 && project,
    resource,
    capability !== "code-change" && capability,
    harness && `harness ${harness}`,
    config && `config ${config}`,
  );
}
