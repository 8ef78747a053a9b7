import type { ReactNode } from "react";
import type { ProofResult } from "@/server/contract/records/proof";
import { words } from "@/server/contract/wording";

const SLOTS = 20;
const PITCH = 6;

/** Oldest on the left. A pass is short, a failure tall, and a run that proved nothing hollow. */
export function ResultStrip({
  results,
  children,
}: {
  results: ProofResult[];
  children?: ReactNode;
}): ReactNode {
  const latest = results.at(-1);
  if (!latest) return <span className="muted">No run yet</span>;
  const passed = results.filter((result) => result === "passed").length;
  const marks = results.map((result, index) => ({ result, x: (SLOTS - results.length + index) * PITCH }));
  const text = `${passed} of ${results.length} passed${latest === "passed" ? "" : `; latest ${words(latest)}`}`;
  return (
    <span className="pictured">
      <svg className="picture" width={SLOTS * PITCH} height="16" aria-hidden="true">
        <path className="rule" d={`M0 15.5H${SLOTS * PITCH - 2}`} stroke="currentColor" />
        {marks.map(({ result, x }) =>
          result === "passed" || result === "failed" ? (
            <rect
              key={x}
              className={result === "passed" ? "good" : "bad"}
              x={x}
              y={result === "passed" ? 8 : 0}
              width="4"
              height={result === "passed" ? 8 : 16}
              fill="currentColor"
            />
          ) : (
            <rect
              key={x}
              className="warn"
              x={x + 0.5}
              y="4.5"
              width="3"
              height="11"
              fill="none"
              stroke="currentColor"
            />
          ),
        )}
      </svg>
      <span>
        {children ?? text}
        {children && <span className="unseen">; {text}</span>}
      </span>
    </span>
  );
}
