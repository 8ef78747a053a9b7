import type { ReactNode } from "react";
import { Fate } from "@/components/activity/fate";
import { ResultStrip } from "@/components/pictures/result-strip";
import type { Scene } from "@/components/scene";
import { Subject, Where } from "@/components/table/cells";
import { type Column, Table } from "@/components/table/table";
import { Ago } from "@/components/time";
import type { GoalItem } from "@/server/contract/replies/proofs";
import { line } from "@/server/contract/wording";
import { GoalStatus, streakWords } from "./goal-status";
import { ScheduleCell } from "./schedule";

export function GoalTable({ scene, items }: { scene: Scene; items: GoalItem[] }): ReactNode {
  const columns: Column<GoalItem>[] = [
    { header: "State", kind: "state", sort: "state", cell: (goal) => <GoalStatus goal={goal} /> },
    {
      header: "Goal",
      kind: "subject",
      sort: "name",
      cell: (goal) => (
        <Subject scene={scene} id={goal.id} title={goal.title}>
          {particulars(goal)} <Fate of={goal} />
        </Subject>
      ),
    },
    {
      header: "Recent results",
      kind: "fact",
      cell: (goal) => <ResultStrip results={goal.strip}>{streakWords(goal)}</ResultStrip>,
    },
    { header: "Resource", kind: "aside", extra: true, cell: (goal) => <Where scene={scene} {...goal} /> },
    {
      header: "Cadence",
      kind: "fact",
      extra: true,
      cell: (goal) => <ScheduleCell scene={scene} goal={goal} />,
    },
    {
      header: "Last run",
      kind: "time",
      sort: "time",
      descending: true,
      cell: ({ current }) => (current ? <Ago scene={scene} at={current.occurredAt} /> : "Never"),
    },
  ];
  return (
    <Table scene={scene} caption="Goals" columns={columns} sections={[{ rows: items }]} defaultSort="state" />
  );
}

function particulars({
  key,
  version,
  severity,
  status,
  flaky,
  state,
  firstFailing,
  requests,
  schedule,
}: GoalItem): string {
  return line(
    version === null ? "The goal has not arrived" : `${key} v${version}`,
    severity,
    status !== "enabled" && status,
    flaky && "flaky",
    firstFailing && state !== "failed" && "regression still open",
    requests.length > 0 && "run requested",
    schedule.state === "overdue" && "schedule overdue",
  );
}
