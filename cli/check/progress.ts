import { SingleBar } from "cli-progress";
import { warn } from "@/cli/output";
import { toScript } from "@/server/check/ecosystems/shell";
import type { Run } from "@/server/check/run";
import type { Progress } from "@/server/check/sides";
import { formatCount } from "@/server/contract/wording";

const SIDE_NAMES: Record<Progress["side"], string> = {
  base: "base",
  head: "head",
  oldTests: "old tests, new code",
  oldCode: "new tests, old code",
  heldBase: "held-out tests, base",
  heldHead: "held-out tests, head",
  probe: "with edits undone",
};
const NAME_WIDTH = 28;
const COMMAND_LENGTH_MAX = 64;

/** One line for each run. On a terminal, the run in progress shows how long it has taken so far. */
export function showProgress(): { onProgress: (progress: Progress) => void; stop: () => void } {
  const clock = new SingleBar({
    format: "{label}{duration_formatted}",
    clearOnComplete: true,
    linewrap: true,
  });
  let lastGoal: string | undefined;
  const onProgress = (progress: Progress): void => {
    const { goal, side, isRepeat } = progress;
    const label = `  ${`${SIDE_NAMES[side]}${isRepeat ? ", again" : ""}`.padEnd(NAME_WIDTH)}`;
    clock.stop();
    if (goal.key !== lastGoal) warn(`Running ${goal.key}: ${shorten(toScript(goal.command))}`);
    lastGoal = goal.key;
    if (progress.state === "running") clock.start(1, 0, { label });
    else {
      const took =
        progress.state === "ran" ? `${(progress.execution.durationMs / 1000).toFixed(1)} s` : "cached";
      warn(`${label}${describeRun(progress.run)} (${took})`);
    }
  };
  return { onProgress, stop: () => clock.stop() };
}

function shorten(command: string): string {
  return command.length > COMMAND_LENGTH_MAX
    ? `${command.slice(0, COMMAND_LENGTH_MAX).replace(/\S+$/, "")}…`
    : command;
}

function describeRun({ cases, trouble }: Run): string {
  if (trouble) return trouble.kind === "setup" ? "setup failed" : "no result";
  const counts = { passed: 0, failed: 0, "not loaded": 0, skipped: 0, flaky: 0 };
  for (const { status, standsFor } of cases) counts[standsFor === "file" ? "not loaded" : status]++;
  const told = Object.entries(counts).filter(([, count]) => count > 0);
  return told.map(([word, count]) => `${formatCount(count)} ${word}`).join(", ") || "no tests";
}
