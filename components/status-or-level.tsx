import type { ReactNode } from "react";
import { Status } from "./status";

/** A status, or a ceiling such as `level_2`, which is neither good nor bad. */
export function StatusOrLevel({ status }: { status: string }): ReactNode {
  const level = /^level_(\d)$/.exec(status)?.[1];
  return level ? <span className="status">Level {level}</span> : <Status status={status} />;
}
