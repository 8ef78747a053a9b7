import { scaleBand, scaleLinear } from "d3-scale";
import type { ReactNode } from "react";
import type { Scene } from "@/components/scene";
import { type Column, Table } from "@/components/table/table";
import { CHANGE_VERDICTS, type ChangeVerdict } from "@/server/contract/outcome";
import { periodWords } from "@/server/contract/overview-wording";
import type { OverviewReply, Week } from "@/server/contract/replies/overview";
import { capitalised, formatCount, plural, words } from "@/server/contract/wording";
import { DAY, micros } from "@/server/lib/time";
import { shortDate } from "@/server/lib/zone";
import { Counted } from "./counted";

const HEIGHT = 204;
const PLOT = { top: 20, bottom: HEIGHT - 38 };
// More would overlap on a phone.
const LABELS_MAX = 5;

const MEANINGS: Record<ChangeVerdict, string> = {
  proven: "passed, and a test shows it",
  unbroken: "passed, though no test shows it",
  passed: "by CI or a reviewer, without a check",
  needs_review: "a person must look",
  unverified: "nothing has decided it",
  failed: "in CI, or rejected or rolled back",
  broken: "failed, by breaking a test",
};

const nameOf = (verdict: ChangeVerdict): string => capitalised(words(verdict));

export function Weeks({
  scene,
  overview: { period, total, weeks },
}: {
  scene: Scene;
  overview: OverviewReply;
}): ReactNode {
  if (total.changes === 0) return <p className="inset muted">No agent made a change in this period.</p>;
  const present = CHANGE_VERDICTS.filter((verdict) => total.verdicts[verdict] > 0);
  type Row = Week & { id: string };
  const figure = (header: string, verdict?: ChangeVerdict): Column<Row> => ({
    header,
    kind: "figure",
    cell: (row) => {
      const count = verdict ? row.verdicts[verdict] : row.changes;
      if (count === 0) return <span className="muted">0</span>;
      return (
        <Counted scene={scene} span={row} where={verdict ? { verdict, outcome: null } : {}}>
          {formatCount(count)}
        </Counted>
      );
    },
  });
  const columns: Column<Row>[] = [
    {
      header: "Week",
      kind: "subject",
      cell: (row) => (row.id === "all" ? <strong>All</strong> : periodWords(row, period.zone)),
    },
    figure("Changes"),
    ...present.map((verdict) => figure(nameOf(verdict), verdict)),
  ];
  const rows = [...weeks.map((week) => ({ ...week, id: week.since })), { ...period, ...total, id: "all" }];
  return (
    <>
      <figure className="weeks inset">
        <Chart weeks={weeks} zone={period.zone} />
        <figcaption>
          <ul className="plain">
            {present.toReversed().map((verdict) => (
              <li key={verdict}>
                <span className={`swatch ${verdict}`} />
                <span>
                  {nameOf(verdict)}
                  <span className="muted">: {MEANINGS[verdict]}</span>
                </span>
              </li>
            ))}
          </ul>
        </figcaption>
      </figure>
      <Table scene={scene} caption="Changes by week and verdict" columns={columns} sections={[{ rows }]} />
    </>
  );
}

/** Widths are percentages, so that it fills any screen and its text keeps its size. */
function Chart({ weeks, zone }: { weeks: Week[]; zone: string }): ReactNode {
  const x = scaleBand(
    weeks.map(({ since }) => since),
    [0, 100],
  ).padding(weeks.length > 2 ? 0.35 : 0.6);
  const y = scaleLinear()
    .domain([0, Math.max(...weeks.map(({ changes }) => changes))])
    .rangeRound([PLOT.bottom, PLOT.top]);
  const every = Math.ceil(weeks.length / LABELS_MAX);
  const share = (value = 0): string => `${value.toFixed(2)}%`;
  return (
    <svg width="100%" height={HEIGHT} aria-hidden="true">
      {weeks.map(({ since, until, changes, verdicts }, index) => {
        const middle = share((x(since) ?? 0) + x.bandwidth() / 2);
        // Unless it says so, part of a week looks like a drop.
        const days = Math.max(1, Math.round((micros(until) - micros(since)) / DAY));
        let below = 0;
        return (
          <g key={since}>
            {CHANGE_VERDICTS.filter((verdict) => verdicts[verdict] > 0).map((verdict) => {
              const foot = y(below);
              below += verdicts[verdict];
              // One failure among thousands must still show.
              const height = Math.max(foot - y(below), 2);
              return (
                <rect
                  key={verdict}
                  className={verdict}
                  x={share(x(since))}
                  width={share(x.bandwidth())}
                  y={foot - height}
                  height={height}
                />
              );
            })}
            {(weeks.length <= 3 * LABELS_MAX || index % every === 0) && (
              <text className="total" x={middle} y={y(changes) - 6}>
                {formatCount(changes)}
              </text>
            )}
            {index % every === 0 && (
              <text x={middle} y={PLOT.bottom + 18}>
                {shortDate(since, zone)}
                {days < 7 && (
                  <tspan x={middle} dy={15}>
                    {plural(days, "day")}
                  </tspan>
                )}
              </text>
            )}
          </g>
        );
      })}
      <line x2="100%" y1={PLOT.bottom + 0.5} y2={PLOT.bottom + 0.5} />
    </svg>
  );
}
