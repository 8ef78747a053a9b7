import type { ReactNode } from "react";
import { chooseLook, type Shape, type Tone } from "./looks";

const RING = "M6 1.5a4.5 4.5 0 1 0 0 9a4.5 4.5 0 1 0 0-9";

const SHAPES: Record<Shape, { fill?: string; stroke?: string }> = {
  check: { stroke: "M1.5 6.5l3 3l6-7" },
  cross: { stroke: "M2 2l8 8M10 2l-8 8" },
  octagon: { fill: "M3.5 0h5L12 3.5v5L8.5 12h-5L0 8.5v-5z" },
  diamond: { fill: "M6 0l6 6l-6 6l-6-6z" },
  triangle: { fill: "M6 .5l6 11H0z" },
  half: { stroke: RING, fill: "M6 1.5a4.5 4.5 0 0 0 0 9z" },
  ring: { stroke: RING },
  dot: { fill: "M6 3a3 3 0 1 0 0 6a3 3 0 1 0 0-6" },
  dash: { stroke: "M1.5 6h9" },
  up: { stroke: "M6 11V1.5M2 5.5l4-4l4 4" },
  down: { stroke: "M6 1v9.5M2 6.5l4 4l4-4" },
};

function Mark({ shape }: { shape: Shape }): ReactNode {
  const { fill, stroke } = SHAPES[shape];
  return (
    <svg width="12" height="12" viewBox="0 0 12 12" aria-hidden="true">
      {fill && <path d={fill} fill="currentColor" />}
      {stroke && <path d={stroke} fill="none" stroke="currentColor" strokeWidth="1.8" />}
    </svg>
  );
}

type Props = { status: string; quiet?: boolean; children?: ReactNode };

export function Status({ status, quiet, children }: Props): ReactNode {
  const { shape, tone, label } = chooseLook(status);
  return (
    <span className={`status ${tone}${quiet ? " quiet" : ""}`}>
      <Mark shape={shape} />
      {children ?? label}
    </span>
  );
}

export function Notice({ tone, children }: { tone: Tone; children: ReactNode }): ReactNode {
  return <div className={`notice ${tone}`}>{children}</div>;
}
