import { scaleLinear } from "d3-scale";
import type { ReactNode } from "react";
import { percent, rateWords, type Share } from "@/server/contract/wording";

const WIDTH = 96;
const MARGIN = 3;

const x = scaleLinear().rangeRound([MARGIN, WIDTH - MARGIN]);

/** From 0 to 100%: the interval as a line, the rate as a dot, and the next level's bar as a tick. */
function IntervalBar({
  rate: { passed, included, interval },
  bar,
}: {
  rate: Share;
  bar: number | null;
}): ReactNode {
  if (interval === null) return null;
  return (
    <svg className="picture" width={WIDTH} height="12" aria-hidden="true" stroke="currentColor">
      <path className="rule" d={`M${x(0)} 6H${x(1)}`} stroke="currentColor" strokeWidth="2" />
      <path d={`M${x(interval[0])} 6H${x(interval[1])}`} strokeWidth="2" />
      <circle cx={x(passed / included)} cy="6" r="3" fill="currentColor" stroke="none" />
      {bar !== null && (
        <path className="accent" d={`M${x(bar)} 0V12`} stroke="currentColor" strokeWidth="1.5" />
      )}
    </svg>
  );
}

type Props = { rate: Share; minDecided: number; bar: number | null; link?: (count: string) => ReactNode };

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
