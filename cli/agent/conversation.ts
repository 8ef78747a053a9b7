// What the hook keeps of a conversation between its events. `ewb run` reads it for the agent that it started.

import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import type { StopReason } from "@/server/contract/records/attempt";
import type { Baseline, Outset } from "./baseline";
import type { Checkout } from "./checkout";
import { hashed, readState, stateFiles } from "./state";

export type Conversation = {
  model: string | null;
  transcript: string | null;
  /** In `waiting`, the agent has stopped and its subagents work on. What changes in `done` is the person's doing. */
  turn: "open" | "waiting" | "done";
  outset: Outset;
  /** By the root of a work tree. */
  baselines: Record<string, Baseline>;
  /** How many attempts it has had, and their latest commits. */
  recorded: number;
  commits: string[];
  /** The agent was handed a check's report in this turn, and has not been let go since. */
  isHeld: boolean;
  sentBack: { forPrompt: number; inTurn: number; ever: number };
  /** It was told, since the last prompt, that a person will review its work. */
  knowsOfReview: boolean;
  /** Digests of what the last check found, which it need not hear again while its work stays uncommitted. */
  told: string[];
  failure: StopReason | null;
};

/** Where its state, its tool calls and a late check's verdict are kept. */
export type Files = { state: string; journal: string; notice: string };

const KEPT_MS = 30 * 86_400_000;

export function placeConversation({ stateFolder }: Checkout, id: string): Files {
  return filesAt(join(stateFolder, "conversations", hashed(id)));
}

export function readConversation({ state }: Files): Conversation | null {
  return readState(state);
}

/** The other conversations of the repository that have done anything since then. */
export function listOthers({ stateFolder }: Checkout, own: Files, sinceMs: number): Files[] {
  const folder = join(stateFolder, "conversations");
  return stateFiles(folder, ".state")
    .map((name) => filesAt(join(folder, name.slice(0, -".state".length))))
    .filter(
      ({ state, journal }) => state !== own.state && Math.max(readTime(state), readTime(journal)) >= sinceMs,
    );
}

export function forgetOld({ stateFolder }: Checkout): void {
  const folder = join(stateFolder, "conversations");
  for (const path of stateFiles(folder, "").map((name) => join(folder, name)))
    if (Date.now() - readTime(path) > KEPT_MS) rmSync(path, { force: true });
}

function filesAt(stem: string): Files {
  return { state: `${stem}.state`, journal: `${stem}.calls`, notice: `${stem}.notice` };
}

function readTime(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}
