import type { ReactNode } from "react";
import type { Rate } from "@/server/contract/replies/cohorts";
import { percent, plural } from "@/server/contract/wording";

const WIDTH = 96;
const MARGIN = 3;

const x = (share: number): number => Math.round((MARGIN + share * (WIDTH - 2 * MARGIN)) * 10) / 10;

/** From 0 to 100%: the interval as a line, the rate as a dot, and the next level's bar as a tick. */
function IntervalBar({ rate: { rate, interval }, bar }: { rate: Rate; bar: number | null }): ReactNode {
  if (rate === null || interval === null) return null;
  return (
    <svg className="picture" width={WIDTH} height="12" aria-hidden="true" stroke="currentColor">
      <path className="rule" d={`M${x(0)} 6H${x(1)}`} stroke="currentColor" strokeWidth="2" />
      <path d={`M${x(interval[0])} 6H${x(interval[1])}`} strokeWidth="2" />
      <circle cx={x(rate)} cy="6" r="3" fill="currentColor" stroke="none" />
      {bar !== null && (
        <path className="accent" d={`M${x(bar)} 0V12`} stroke="currentColor" strokeWidth="1.5" />
      )}
    </svg>
  );
}

/** Unknown is never written as 0%, and a handful of outcomes is never written as a percentage. */
export function rateWords(
  rate: Rate,
  minDecided: number,
): { count: string; rest: string; measured: boolean } {
  const decided = rate.passed + rate.failed;
  if (rate.included === 0) return { count: "Not measured", rest: "", measured: false };
  if (decided === 0)
    return { count: "None verified", rest: ` of ${plural(rate.included, "outcome")}`, measured: false };
  const count = `${rate.passed.toLocaleString("en")} of ${rate.included.toLocaleString("en")}`;
  if (decided < minDecided || !rate.interval) return { count, rest: ", too few to rate", measured: false };
  const [low, high] = rate.interval.map(percent);
  return { count, rest: `, ${percent(rate.rate ?? 0)} (${low?.slice(0, -1)}–${high})`, measured: true };
}

type Props = { rate: Rate; minDecided: number; bar: number | null; link?: (count: string) => ReactNode };

export function RateWithBar({ rate, minDecided, bar, link }: Props): ReactNode {
  const { count, rest, measured } = rateWords(rate, minDecided);
  return (
    <span className="pictured">
      {measured && <IntervalBar rate={rate} bar={bar} />}
      <span className={measured ? undefined : "muted"}>
        {link && rate.included > 0 ? link(count) : count}
        <span className="muted">{rest}</span>
        {measured && (
          <span className="unseen">
            , as a 95% Wilson interval{bar !== null && `; the next level needs ${percent(bar)}`}
          </span>
        )}
      </span>
    </span>
  );
}
