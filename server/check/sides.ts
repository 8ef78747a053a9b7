// Makes the runs of one goal: each tree once, from the cache where it can, and again where a failure decides.

import { statfs } from "node:fs/promises";
import { tmpdir } from "node:os";
import { digest } from "@/server/contract/ids";
import type { GoalFile } from "@/server/contract/jobs";
import type { Execution } from "@/server/runner/execute";
import type { Tree } from "@/server/runner/scratch/checkout";
import type { Scratch } from "@/server/runner/scratch/clone";
import type { Borrowed } from "@/server/runner/scratch/dependencies";
import { runOnTree } from "@/server/runner/scratch/run";
import type { RunCache } from "./cache";
import { loadCoverage } from "./coverage";
import { caseSharer, type Run, type Side, toRun } from "./run";

/** The four sides, both ends with the held-out tests, and head with some edits undone. */
export type Turn = Side | "heldBase" | "heldHead" | "probe";

export type Progress = { goal: GoalFile; side: Turn; isRepeat: boolean } & (
  | { state: "running" }
  | { state: "ran"; run: Run; execution: Execution }
  | { state: "cached"; run: Run }
);

export type Bench = {
  scratch: Scratch;
  cache: RunCache;
  useCache: boolean;
  onProgress: (progress: Progress) => void;
};

export type Planned = { goal: GoalFile; tree: Tree };
export type Plan = Partial<Record<Turn, Planned>>;

// Raise it when a run's cases are read or named another way.
const RUN_FORMAT = 2;
const FREE_BYTES_MIN = 1024 * 1024;

export class Sides {
  executed = 0;
  /** By key, so that sides with equal trees share their runs. */
  private readonly lists = new Map<string, { runs: Run[]; cachedAt: number | null }>();
  private readonly share = caseSharer();
  private readonly planned = new Map<Turn, Planned & { key: string }>();

  constructor(
    private readonly bench: Bench,
    private readonly borrowed: Borrowed,
  ) {}

  plan(plan: Plan): void {
    for (const [side, { goal, tree }] of Object.entries(plan) as [Turn, Planned][]) {
      const { key, command, setup, junit, jest, output, coverage } = goal;
      const restsOn = {
        key,
        command,
        setup,
        junit,
        jest,
        output,
        coverage,
        ...this.borrowed,
        path: process.env.PATH,
      };
      this.planned.set(side, { goal, tree, key: digest([RUN_FORMAT, tree.id, restsOn]) });
    }
  }

  /** Empty for a side that has not been asked for. */
  runsOf(side: Turn): Run[] {
    return this.lists.get(this.planned.get(side)?.key ?? "")?.runs ?? [];
  }

  /** When its runs were made, if that was before this check. */
  cachedAt(side: Turn): number | null {
    return this.lists.get(this.find(side).key)?.cachedAt ?? null;
  }

  async ensure(side: Turn): Promise<void> {
    const { cache, useCache, onProgress } = this.bench;
    const { goal, key } = this.find(side);
    if (this.lists.has(key)) return;
    const saved = useCache ? await cache.read(key) : undefined;
    const run = saved?.runs[0];
    if (!saved || !run) return this.run(side, []);
    this.lists.set(key, { runs: saved.runs.map(this.share), cachedAt: saved.savedAt });
    onProgress({ goal, side, isRepeat: false, state: "cached", run });
  }

  /** Makes one more run, to be kept with the earlier ones that are given. */
  async run(side: Turn, earlier: Run[]): Promise<void> {
    const { scratch, cache, onProgress } = this.bench;
    const { goal, tree, key } = this.find(side);
    const about = { goal, side, isRepeat: earlier.length > 0 };
    onProgress({ ...about, state: "running" });
    const execution = await runOnTree(scratch, goal, tree, this.borrowed);
    scratch.options.signal?.throwIfAborted();
    await refuseFullDisk(scratch, execution);
    const files = await scratch.listTree(tree.id);
    const run = this.share(toRun(goal, execution, scratch.workTree, files.keys()));
    run.durationMs = execution.durationMs;
    if (goal.coverage && !run.trouble && earlier.length === 0)
      run.coverage = await loadCoverage(goal.coverage, execution.coverage, scratch.workTree, files.keys());
    this.executed++;
    this.lists.set(key, { runs: [...earlier, run], cachedAt: null });
    await cache.write(key, [...earlier, run]);
    onProgress({ ...about, state: "ran", run, execution });
  }

  async forget(): Promise<void> {
    for (const key of this.lists.keys()) await this.bench.cache.forget(key);
  }

  private find(side: Turn): Planned & { key: string } {
    const planned = this.planned.get(side);
    if (!planned) throw new Error(`The ${side} run has not been planned.`);
    return planned;
  }
}

/** Tests that fail for want of room say nothing about the change. */
async function refuseFullDisk(
  { workTree }: Scratch,
  { code, noReport, stage, output }: Execution,
): Promise<void> {
  if (code === 0 && !noReport) return;
  const saysSo = (noReport || stage === "setup") && /No space left on device/i.test(output);
  for (const path of [workTree, tmpdir()]) {
    const { bavail, bsize } = await statfs(path);
    if (saysSo || bavail * bsize < FREE_BYTES_MIN)
      throw Object.assign(new Error("The disk is full."), { code: "ENOSPC" });
  }
}
