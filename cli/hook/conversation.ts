import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { type Baseline, changeFields, changesSince, takeBaseline } from "@/cli/agent/changes";
import type { Checkout } from "@/cli/agent/checkout";
import type { AttemptInput } from "@/cli/agent/cohort";
import { spool } from "@/cli/agent/spool";
import { hashed, readState, stateFiles, writeState } from "@/cli/agent/state";
import { gitOrNull } from "@/server/integrations/git/git";

export type HookEvent = {
  hook_event_name: string;
  session_id: string;
  cwd?: string;
  model?: string;
  tool_name?: string;
  tool_input?: Record<string, unknown>;
};

type Conversation = {
  baseline: Baseline;
  model: string | null;
  recorded: number;
  /** What changes while a turn is not open is the person's doing. */
  turn: "none" | "open" | "done";
};

const KEPT_MS = 30 * 86_400_000;

/**
 * Follows a conversation through one event, and returns the model that it began with. What a turn
 * changed goes to the spool as an attempt, at once, since a conversation may stay open for days.
 */
export async function follow(
  event: HookEvent,
  checkout: Checkout,
  about: (model: string | null) => Pick<AttemptInput, "project" | "cohort">,
): Promise<string | null> {
  const { root, stateFolder } = checkout;
  const name = event.hook_event_name;
  const folder = join(stateFolder, "conversations");
  const path = join(folder, `${hashed(event.session_id, root)}.json`);
  const known = readState<Conversation>(path);
  if (!known) forgetOld(folder);
  const now = {
    ...(known ?? { baseline: await takeBaseline(root), model: null, recorded: 0, turn: "none" }),
  };

  if (known && endsWork(name, known.turn)) {
    const found = await changesSince(root, now.baseline);
    // Nothing says when a turn was interrupted, and the person may have committed since.
    const changes =
      name === "UserPromptSubmit" ? { ...found, commits: await signed(root, found.commits) } : found;
    // After the first attempt only commits count: nothing else could be verified.
    if (changes.commits.length > 0 || (changes.files.length > 0 && now.recorded === 0)) {
      const occurredAt = new Date().toISOString();
      spool(checkout, [
        {
          type: "attempt",
          ...about(now.model),
          id: `turn-${hashed(event.session_id, occurredAt)}`,
          occurredAt,
          workItem: `conversation-${hashed(event.session_id)}`,
          continues: now.recorded > 0,
          try: ++now.recorded,
          result: "completed",
          ...(await changeFields(root, changes)),
          links: [{ kind: "conversation", ref: event.session_id }],
        },
      ]);
    }
  }
  if (
    known &&
    (endsWork(name, known.turn) ||
      name === "UserPromptSubmit" ||
      (name === "SessionStart" && known.turn === "done"))
  ) {
    now.baseline = await takeBaseline(root);
  }
  if (name === "SessionStart") now.model = event.model ?? now.model;
  else now.turn = name === "Stop" || name === "SessionEnd" ? "done" : "open";
  if (JSON.stringify(now) !== JSON.stringify(known)) writeState(path, now);
  return now.model;
}

/** An interrupted turn sends no Stop, so the next prompt or the conversation's end closes it. */
function endsWork(event: string, turn: Conversation["turn"]): boolean {
  if (event === "UserPromptSubmit") return turn === "open";
  return event === "Stop" || (event === "SessionEnd" && turn !== "done");
}

/** Those that bear Claude Code's trailer or footer. */
async function signed(root: string, commits: string[]): Promise<string[]> {
  if (commits.length === 0) return [];
  const marks = [
    "--grep=noreply@anthropic\\.com",
    "--grep=Generated with.*Claude Code",
    "--regexp-ignore-case",
  ];
  const found = await gitOrNull(root, "rev-list", "--no-walk", ...marks, ...commits, "--");
  return commits.filter((commit) => found?.includes(commit));
}

function forgetOld(folder: string): void {
  for (const name of stateFiles(folder)) {
    const file = statSync(join(folder, name), { throwIfNoEntry: false });
    if (file && Date.now() - file.mtimeMs > KEPT_MS) rmSync(join(folder, name), { force: true });
  }
}
