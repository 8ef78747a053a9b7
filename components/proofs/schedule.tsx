import type { ReactNode } from "react";
import { Facts, Part } from "@/components/pane/pane";
import type { Scene } from "@/components/scene";
import { Status } from "@/components/status";
import { Ago, Exact } from "@/components/time";
import type { GoalItem } from "@/server/contract/replies/proofs";
import { plural } from "@/server/contract/wording";

type Props = { scene: Scene; goal: GoalItem };

const MEANINGS: Record<GoalItem["schedule"]["state"], string> = {
  on_schedule: "The runner proves it at each occurrence.",
  overdue: "An occurrence has not fired. No worker is running, or the last run has not ended.",
  on_request: "The runner proves it when asked.",
  paused: "Nothing runs it until it is enabled.",
  external: "No registered repository has this goal, so the workbench waits for its proofs.",
};

export function ScheduleCell({ scene, goal: { cadence, nextRun, schedule } }: Props): ReactNode {
  if (!cadence) return <span className="muted">On demand</span>;
  return (
    <span className="muted">
      <code>{cadence}</code>
      <span className="detail">
        {schedule.state === "on_schedule" && nextRun ? (
          <>
            Next <Ago scene={scene} at={nextRun} />
          </>
        ) : (
          <Status status={schedule.state} quiet />
        )}
        {schedule.missed > 0 && `, ${schedule.missed.toLocaleString("en")} missed`}
      </span>
    </span>
  );
}

export function SchedulePart({ scene, goal: { cadence, nextRun, schedule } }: Props): ReactNode {
  const { state, lastOccurrence, missed, lastMissed } = schedule;
  return (
    <Part title="Schedule">
      <Facts
        of={{
          State: (
            <>
              <Status status={state} quiet />
              <div className="muted">{MEANINGS[state]}</div>
            </>
          ),
          Cadence: cadence && (
            <>
              <code>{cadence}</code> in UTC
            </>
          ),
          "Last fired for": lastOccurrence && <Exact scene={scene} at={lastOccurrence} />,
          Next: nextRun && <Exact scene={scene} at={nextRun} />,
          Missed:
            missed > 0 &&
            `${plural(missed, "occurrence")}${lastMissed > 0 ? `, ${lastMissed} of them just before the last` : ""}`,
        }}
      />
    </Part>
  );
}
