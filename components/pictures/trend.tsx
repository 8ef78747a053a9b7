import { scaleLinear } from "d3-scale";
import type { ReactNode } from "react";
import type { Scene } from "@/components/scene";
import type { CohortDetail } from "@/server/contract/replies/cohorts";
import { percent } from "@/server/contract/wording";
import { dayName } from "@/server/lib/zone";

const WIDTH = 440;
const LEFT = 62;
const RIGHT = 6;
const RATE = { top: 6, bottom: 58 };
const LEVEL = { top: 78, bottom: 122 };
const HOUR_MS = 3_600_000;

const MOVES: Record<string, [word: string, tone: string, shape: string]> = {
  promote: ["promoted to", "good", "m0-5l5 9h-10z"],
  demote: ["demoted to", "warn", "m0 5l5-9h-10z"],
  revoke: ["revoked to", "bad", "m-2-5h4l3 3v4l-3 3h-4l-3-3v-4z"],
  requalification: ["requalified at", "accent", "m0-5l5 5l-5 5l-5-5z"],
};

/** The window's rate and the earned level as the workbench knew them over time, with each decision marked. */
export function Trend({
  scene,
  cohort: { trend, moves },
}: {
  scene: Scene;
  cohort: CohortDetail;
}): ReactNode {
  const [first, last] = [trend[0], trend.at(-1)];
  if (!first || !last) return null;
  const [start, end] = [Date.parse(first.at), Date.parse(last.at)];
  if (end - start < HOUR_MS)
    return (
      <p className="muted">The workbench has known this cohort for under an hour, so it has no trend yet.</p>
    );

  const top = Math.max(4, ...moves.map(({ level }) => level));
  const time = scaleLinear()
    .domain([start, end])
    .rangeRound([LEFT, WIDTH - RIGHT]);
  const x = (at: string): number => time(Date.parse(at));
  const rateY = scaleLinear().rangeRound([RATE.bottom, RATE.top]);
  const levelY = scaleLinear().domain([0, top]).rangeRound([LEVEL.bottom, LEVEL.top]);
  // A gap in the line is a time with no rate.
  const rates = trend.map(({ at, rate }, index) =>
    rate === null ? "" : `${(trend[index - 1]?.rate ?? null) === null ? "M" : "L"}${x(at)} ${rateY(rate)}`,
  );
  const steps = `M${LEFT} ${levelY(first.level)}${moves.map(({ at, level }) => `H${x(at)}V${levelY(level)}`).join("")}H${x(last.at)}`;
  const day = (at: string): string => dayName(at, scene.zone, "short");
  const guides = [
    ["100%", rateY(1)],
    ["0%", rateY(0)],
    [`Level ${top}`, levelY(top)],
    ["Level 0", levelY(0)],
  ];
  return (
    <figure className="stack">
      <svg className="trend" viewBox={`0 0 ${WIDTH} 142`} aria-hidden="true" fill="none">
        {guides.map(([label, y]) => (
          <g key={label}>
            <path className="rule" d={`M${LEFT} ${y}H${WIDTH - RIGHT}`} stroke="currentColor" />
            <text x={LEFT - 8} y={y} dy="4" textAnchor="end">
              {label}
            </text>
          </g>
        ))}
        <path d={rates.join("")} stroke="currentColor" strokeWidth="1.5" strokeLinejoin="round" />
        <path className="accent" d={steps} stroke="currentColor" strokeWidth="1.5" />
        {moves.map(({ at, level, decision }) => (
          <path
            key={at}
            className={MOVES[decision]?.[1]}
            d={`M${x(at)} ${levelY(level)}${MOVES[decision]?.[2]}`}
            fill="currentColor"
          />
        ))}
        <text x={LEFT} y="140">
          {day(first.at)}
        </text>
        <text x={WIDTH - RIGHT} y="140" textAnchor="end">
          {day(last.at)}
        </text>
      </svg>
      <figcaption className="small muted">
        {rateWords(trend.map(({ rate }) => rate))}
        {moves.length === 0
          ? `Level ${last.level} throughout.`
          : `It was ${moves
              .slice(-4)
              .map(({ at, level, decision }) => `${MOVES[decision]?.[0]} level ${level} on ${day(at)}`)
              .join(", ")}.`}
      </figcaption>
    </figure>
  );
}

function rateWords(rates: (number | null)[]): string {
  const [first, last] = [rates.find((rate) => rate !== null), rates.at(-1) ?? null];
  if (first === undefined) return "Never enough decided outcomes for a rate. ";
  return `Rate from ${percent(first)} to ${last === null ? "too few to rate" : percent(last)}. `;
}
