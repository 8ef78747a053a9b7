import type { ReactNode } from "react";
import type { Scene } from "@/components/scene";
import { Status } from "@/components/status";
import { Exact } from "@/components/time";
import type { FindingItem } from "@/server/contract/replies/findings";

/** What operators and time have done about a finding, where a row must say so. */
export function FindingNotes({ scene, finding }: { scene: Scene; finding: FindingItem }): ReactNode {
  const { state, suppressedUntil, affectsAuthority, escalated } = finding;
  return (
    <>
      {suppressedUntil && (
        <strong>
          {affectsAuthority ? "Suppressed, still affects authority" : "Suppressed"} (until{" "}
          <Exact scene={scene} at={suppressedUntil} />
          ).{" "}
        </strong>
      )}
      {state === "acknowledged" && <Status status="acknowledged" quiet />}{" "}
      {escalated && <Status status="escalated" quiet />}
    </>
  );
}
