// The process that checks one turn's work. If the hook cannot wait for it, it records the verdict itself.

import { checkWork } from "@/cli/agent/check";
import { flushSpool, spool } from "@/cli/agent/spool";
import { writeState } from "@/cli/agent/state";
import { goalsToCheck } from "@/cli/goals/check";
import { connect } from "@/cli/settings";
import { toVerification } from "@/server/check/record";
import type { GoalFile } from "@/server/contract/jobs";
import { noteAtWork } from "@/server/runner/at-work";
import { goalsOnDisk } from "@/server/runner/repository";
import { goalsFor } from "@/server/runner/verification";
import type { Finished, Handover, Job } from "./checking";
import { REQUEST_TIMEOUT_MS } from "./hook";
import { toOutcome } from "./report";

let handover: Handover | undefined;
const started = new Promise<Job>((resolve) =>
  process.on("message", (message: Job | Handover) => {
    if (!("about" in message)) return resolve(message);
    handover = message;
    // Node cannot hang up while it is delivering the messages that waited.
    setImmediate(() => process.connected && process.disconnect());
  }),
);
const released = new Promise((resolve) => process.once("disconnect", resolve));
// The signal ends the tests that are running, too.
void released.then(() => setImmediate(() => handover || process.kill(process.pid, "SIGTERM")));

const job = await started;
noteAtWork(job.checkout.stateFolder);
const finished = await check(job).catch(
  ({ message }: Error): Finished => ({
    outcome: { verdict: "unknown", summary: `The check could not be made. ${message}`, report: [] },
  }),
);
if (process.connected) {
  process.send?.(finished, () => {});
  await released;
}
if (handover) {
  writeState(job.notice, `The check of an earlier turn has ended. ${finished.outcome.summary}`);
  if (finished.record && handover.about) spool(job.checkout, [{ ...finished.record, ...handover.about }]);
  await flushSpool(job.checkout, connect).catch(() => {});
}

async function check({ checkout, range, unseen, capability, project }: Job): Promise<Finished> {
  // Without a workbench, none is known to be disabled.
  const disabled = project ? await listDisabled(checkout.root, project).catch((): string[] => []) : [];
  const applies = (goal: GoalFile): boolean =>
    goalsFor(capability, [goal]).length > 0 && !disabled.includes(goal.key);
  const { result, described, origins } = await checkWork(checkout, { range, unseen }, { applies });
  const record = described && toVerification(described, { project: "", attempt: "", round: 1 }, origins);
  return { outcome: toOutcome(result), record };
}

async function listDisabled(root: string, project: string): Promise<string[]> {
  const files = await goalsOnDisk(root);
  const enabled = await goalsToCheck(connect({ timeoutMs: REQUEST_TIMEOUT_MS }), project, files);
  return files.filter((file) => !enabled.some(({ goal }) => goal === file)).map(({ key }) => key);
}
