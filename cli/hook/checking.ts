// A check runs in a process of its own, so that it can outlast the hook.

import { fork } from "node:child_process";
import { realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Checkout } from "@/cli/agent/checkout";
import { spool } from "@/cli/agent/spool";
import type { Work } from "@/cli/agent/work";
import type { Range } from "@/server/check/check";
import type { EvidenceInput } from "@/server/contract/records/record";
import { DEFAULT_CAPABILITY } from "@/server/integrations/agents/capability";
import type { About } from "./attempts";
import type { Outcome } from "./feedback";
import { CHECK_SECONDS, type Followed } from "./hook";

export type Job = {
  checkout: Checkout;
  range: Range;
  unseen: string[];
  capability: string;
  project?: string;
  /** Where a verdict that comes late is left for the person. */
  notice: string;
};

/** The record, where there is one, still lacks the attempt that it is about. */
export type Finished = { outcome: Outcome; record?: EvidenceInput };

/** Sent to a check that is to go on alone. Without this, it ends with the hook. */
export type Handover = { about: About | null };

export type Check = {
  root: string;
  wait: (isAwaited: boolean) => Promise<Outcome>;
  /** Has its verdict recorded, now or when it comes. */
  settle: (about: About | null) => void;
  drop: () => void;
};

/** Null if there is nothing to compare, as when the agent only committed what the person had written. */
export function startCheck({ checkout, options, project, files }: Followed, work: Work): Check | null {
  const { root, range, unseen } = work;
  if (!range || (range.baseTree === range.tree && unseen.length === 0)) return null;
  // Both of the hook's entry points lie beside it.
  const program = join(dirname(realpathSync(process.argv[1] ?? ".")), "checker.js");
  const child = fork(program, { cwd: root, detached: true, stdio: ["ignore", "ignore", "ignore", "ipc"] });
  const capability = options.capability ?? DEFAULT_CAPABILITY;
  child.send({
    checkout: { ...checkout, root },
    range,
    unseen,
    capability,
    project,
    notice: files.notice,
  } satisfies Job);

  let finished: Finished | undefined;
  const drop = (): void => {
    if (child.connected) child.disconnect();
    child.unref();
  };
  return {
    root,
    async wait(isAwaited): Promise<Outcome> {
      const leftMs = isAwaited ? (options.checkTimeout ?? CHECK_SECONDS) * 1000 - performance.now() : 0;
      finished = await new Promise((resolve) => {
        const died = (): void =>
          resolve({
            outcome: { verdict: "unknown", summary: "The check ended without a verdict.", report: [] },
          });
        child
          .once("message", (message) => resolve(message as Finished))
          .once("exit", died)
          .on("error", died);
        setTimeout(resolve, Math.max(0, leftMs), undefined).unref();
      });
      return finished?.outcome ?? { verdict: "late", summary: "", report: [] };
    },
    settle(about): void {
      // It hangs up when it has heard: Node drops what came over a channel that closed before anyone listened.
      if (!finished) return void child.send({ about } satisfies Handover, () => child.unref());
      if (finished.record && about) spool(checkout, [{ ...finished.record, ...about }]);
      drop();
    },
    drop,
  };
}
