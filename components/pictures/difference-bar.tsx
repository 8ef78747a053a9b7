import type { ReactNode } from "react";
import type { Pair } from "@/server/contract/replies/comparison";

const WIDTH = 96;
const MARGIN = 3;

const x = (difference: number): number =>
  Math.round((WIDTH / 2 + difference * (WIDTH / 2 - MARGIN)) * 10) / 10;

/** From −100 to +100 points, with a tick at no difference. */
export function DifferenceBar({ value, interval: [low, high] }: NonNullable<Pair["difference"]>): ReactNode {
  return (
    <span className="pictured">
      <svg className="picture" width={WIDTH} height="12" aria-hidden="true" stroke="currentColor">
        <path className="rule" d={`M${x(-1)} 6H${x(1)}`} stroke="currentColor" strokeWidth="2" />
        <path d={`M${x(low)} 6H${x(high)}`} strokeWidth="2" />
        <circle cx={x(value)} cy="6" r="3" fill="currentColor" stroke="none" />
        <path className="accent" d={`M${x(0)} 0V12`} stroke="currentColor" strokeWidth="1.5" />
      </svg>
      <span>
        {points(value)} points <span className="muted">{`(${points(low)} to ${points(high)})`}</span>
        <span className="unseen">, the first less the second, as a 95% interval</span>
      </span>
    </span>
  );
}

/** A bound near zero keeps its decimal, since its side of zero is the verdict. */
function points(difference: number): string {
  const size = Math.abs(difference * 100);
  if (size === 0) return "0";
  return `${difference > 0 ? "+" : "−"}${size < 1 ? Math.max(size, 0.1).toFixed(1) : Math.round(size)}`;
}
