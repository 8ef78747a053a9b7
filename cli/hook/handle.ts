import { buildCohort, type Cohort, likelyCohort } from "@/cli/agent/cohort";
import { placeConversation, readConversation } from "@/cli/agent/conversation";
import { flushSpool } from "@/cli/agent/spool";
import { orNull, writeState } from "@/cli/agent/state";
import { readTranscript } from "@/cli/agent/transcript";
import { printJson, warn } from "@/cli/output";
import { connect } from "@/cli/settings";
import type { Client } from "@/client/client";
import { ApiError } from "@/client/errors";
import { type Adapter, readEvent, type ToolUse } from "@/server/integrations/agents/adapter";
import { READ } from "@/server/integrations/agents/levels";
import { summarizeTranscript } from "@/server/integrations/agents/transcript";
import { admit, findLevel, journalCall } from "./calls";
import { recallCheckout } from "./checkout";
import { exchange } from "./exchange";
import { type Followed, type Hook, type HookOptions, REQUEST_TIMEOUT_MS, type Reply, VOICE } from "./hook";

/** To all three tools, this exit code refuses the call. */
const BLOCK = 2;
// Enough to hold the reply that makes the call.
const TAIL_BYTES = 256 * 1024;

/** Observing never stands in the agent's way, whatever goes wrong. Enforcing lets only reading through unasked. */
export async function handleHook(adapter: Adapter, input: string, given: HookOptions): Promise<void> {
  const options = { ...given, enforce: given.enforce || given.grant };
  const event = readEvent(adapter, input);
  if (!event) {
    warn(`${VOICE} the hook's input was empty, or not a ${adapter.title} event.`);
    if (options.enforce) process.exitCode = BLOCK;
    return;
  }
  const hook = { adapter, event, options, project: options.project || process.env.EWB_PROJECT };
  const {
    permission,
    sendBack,
    notices = [],
  } = event.use ? await onCall(hook, event.use) : await onTurn(hook);
  const answer = {
    ...(permission && adapter.answer(event.name, permission.decision, `${VOICE} ${permission.reason}`)),
    ...(sendBack && { decision: "block", reason: `${VOICE} ${sendBack}` }),
    // No tool shows what a hook writes to stderr when it exits with 0.
    ...(notices.length > 0 && { systemMessage: `${VOICE} ${notices.join(" ")}` }),
  };
  if (Object.keys(answer).length > 0) printJson(answer, 0);
}

async function onCall(hook: Hook, use: ToolUse): Promise<Reply> {
  const level = findLevel(hook, use);
  const isAsked = hook.options.enforce && hook.event.moment === "call" && level !== READ;
  let followed: Followed | null = null;
  let permission: Reply["permission"];
  try {
    followed = await locate(hook);
    const model = followed && (await noteTurn(followed, Boolean(isAsked)).catch(() => hook.event.model));
    if (isAsked) {
      // What waits may be the very evidence that admission turns on.
      if (followed) await flush(followed);
      const cohort = findCohort(hook, followed, model ?? hook.event.model);
      permission = await admit(followed ?? hook, { client, cohort, level, root: followed?.checkout.root });
    }
  } catch (error) {
    if (isAsked) permission = outage(error as Error);
  }
  orNull(() => followed && journalCall(followed, use, level, permission?.decision));
  return { permission };
}

async function onTurn(hook: Hook): Promise<Reply> {
  try {
    const followed = await locate(hook);
    if (!followed) return {};
    const reply = await (await import("./turn")).follow(followed);
    const trouble = await flush(followed);
    // A turn's last words are the ones that a person reads.
    const isTold = trouble && hook.event.moment === "stop" && !reply.sendBack;
    return isTold ? { ...reply, notices: [...(reply.notices ?? []), trouble] } : reply;
  } catch (error) {
    return { notices: [`This work is neither recorded nor checked. ${(error as Error).message}`] };
  }
}

async function locate(hook: Hook): Promise<Followed | null> {
  const { CLAUDE_PROJECT_DIR = ".", EWB_WRAPPED } = process.env;
  const checkout =
    (await recallCheckout(hook.event.cwd ?? ".")) ?? (await recallCheckout(CLAUDE_PROJECT_DIR));
  if (!checkout) return null;
  const files = placeConversation(checkout, EWB_WRAPPED || hook.event.conversation);
  const project = hook.project || checkout.project || undefined;
  return { ...hook, project, checkout, files, isWrapped: Boolean(EWB_WRAPPED) };
}

/** A call shows that a turn is open, even if no prompt was seen. Gives the conversation's model. */
async function noteTurn(hook: Followed, needsModel: boolean): Promise<string | null> {
  const { adapter, event, files } = hook;
  let known = readConversation(files);
  if (!known) known = await (await import("./turn")).startConversation(hook);
  const isUnsaid = needsModel && !event.model && !event.isSubagent;
  const read = isUnsaid
    ? summarizeTranscript(adapter, readTranscript(event.transcript, TAIL_BYTES)).model
    : undefined;
  const model = event.model ?? read ?? known.model;
  const opens = known.turn === "done" && event.moment === "call" && !event.isSubagent;
  if (opens || model !== known.model)
    writeState(files.state, { ...known, model, turn: opens ? "open" : known.turn });
  return model;
}

function findCohort({ adapter, options }: Hook, followed: Followed | null, model?: string): Cohort {
  const cohort = buildCohort(options, { agent: adapter.agent, model }, followed?.checkout ?? null);
  return followed?.isWrapped ? likelyCohort(cohort, followed.checkout) : cohort;
}

/** Says what kept records from being sent, if anything did. */
async function flush({ checkout, isWrapped }: Followed): Promise<string | undefined> {
  if (isWrapped) return undefined;
  return flushSpool(checkout, client, performance.now() + REQUEST_TIMEOUT_MS).then(
    ([refusal]) => refusal,
    (error: Error) =>
      `This work is not recorded yet. ${error.message} It waits on disk, and goes with a later turn.`,
  );
}

function client(): Client {
  return connect({ timeoutMs: REQUEST_TIMEOUT_MS, exchange });
}

function outage(error: Error): Reply["permission"] {
  const refused = error instanceof ApiError && error.status < 500 && error.code !== "unexpected_reply";
  const kind = refused ? "a fault in the hook's set-up" : "an outage";
  return {
    decision: "deny",
    reason: `This is ${kind}, not a policy decision. ${error.message} Only reading is allowed until admission can be asked.`,
  };
}
