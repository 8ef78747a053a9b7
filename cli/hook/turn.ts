// Follows a conversation from turn to turn. What a turn changed becomes an attempt at once, since a conversation may stay open for days.

import { existsSync, rmSync } from "node:fs";
import { type Carried, noteOutset, takeBaseline } from "@/cli/agent/baseline";
import { type Conversation, forgetOld, readConversation } from "@/cli/agent/conversation";
import { readState, writeState } from "@/cli/agent/state";
import { type Ending, findOwnWork, recordAttempts } from "./attempts";
import { startCheck } from "./checking";
import { decideFeedback } from "./feedback";
import { type Followed, type Reply, VOICE } from "./hook";

const COMPLETED: Ending = { result: "completed" };
const INTERRUPTED: Ending = { result: "cancelled", stopReason: "human_cancelled" };
/** No event said when or how the turn ended. */
const CUT_OFF: Ending = { result: "unknown" };
const NO_PROJECT = "This work is not recorded, because the hook knows no project. Run `ewb init`.";

export async function follow(hook: Followed): Promise<Reply> {
  const { event, files } = hook;
  const state = readConversation(files) ?? (await startConversation(hook));
  const late = event.moment === "prompt" || event.moment === "stop" ? takeNotice(files.notice) : [];
  state.transcript = (!event.isSubagent && event.transcript) || state.transcript;
  try {
    const reply = await advance(hook, state);
    return { ...reply, notices: [...late, ...(reply.notices ?? [])] };
  } finally {
    // A turn that was cut off is closed first, since it was the earlier model's.
    writeState(files.state, { ...state, model: event.model ?? state.model });
  }
}

export async function startConversation({ checkout, files }: Followed): Promise<Conversation> {
  forgetOld(checkout);
  const state: Conversation = {
    ...(await begin(checkout.root, {})),
    model: null,
    transcript: null,
    turn: "done",
    recorded: 0,
    commits: [],
    isHeld: false,
    sentBack: { forPrompt: 0, inTurn: 0, ever: 0 },
    knowsOfReview: false,
    told: [],
    failure: null,
  };
  writeState(files.state, state);
  return state;
}

async function advance(hook: Followed, state: Conversation): Promise<Reply> {
  const { moment, hasSubagents, failure } = hook.event;
  const isAtWork = state.turn !== "done";
  if (moment === "prompt") return onPrompt(hook, state);
  if (moment === "start" && !isAtWork) await beginAnew(hook, state);
  if (moment === "stop" && hasSubagents) state.turn = "waiting";
  else if (moment === "stop" || (moment === "subagent_stop" && state.turn !== "open" && !hasSubagents))
    return endTurn(hook, state, COMPLETED);
  if (moment === "interrupt" && isAtWork) return endTurn(hook, state, INTERRUPTED);
  if (moment === "failure") return endTurn(hook, state, { result: "failed", stopReason: failure });
  if (moment === "end" && isAtWork)
    return endTurn(hook, state, state.turn === "waiting" ? COMPLETED : CUT_OFF);
  return {};
}

async function onPrompt(hook: Followed, state: Conversation): Promise<Reply> {
  // Gemini CLI hands the hook's own words back as a prompt.
  if (state.isHeld && hook.event.prompt?.includes(VOICE)) return {};
  const reply = state.turn === "open" ? await endTurn(hook, state, CUT_OFF) : {};
  if (state.turn === "done") await beginAnew(hook, state);
  // What it was told is about work that is committed or gone by now.
  if (!Object.values(state.baselines).some(({ carried }) => carried)) state.told = [];
  Object.assign(state, {
    turn: "open",
    failure: null,
    knowsOfReview: false,
    sentBack: { ...state.sentBack, forPrompt: 0 },
  });
  return reply;
}

async function endTurn(hook: Followed, state: Conversation, ending: Ending): Promise<Reply> {
  const { event, options, project, isWrapped } = hook;
  const isStop = event.moment === "stop" || event.moment === "subagent_stop";
  const turn = await findOwnWork(hook, state, ending !== CUT_OFF).catch(async (error) => {
    // So that one fault does not lose every later turn as well.
    Object.assign(state, await begin(hook.checkout.root, {}));
    throw error;
  });
  // Half-done work is not judged. But to be interrupted does not excuse what a check has found already.
  const isJudged = options.check && (ending === COMPLETED || state.isHeld) && (isStop || !isWrapped);
  const checks = isJudged ? turn.works.flatMap((work) => startCheck(hook, work) ?? []) : [];
  const outcomes = await Promise.all(checks.map((check) => check.wait(isStop)));

  const { sendBack, mends, notices, told } = decideFeedback(outcomes, state);
  state.told = told;
  if (sendBack) {
    const { forPrompt, inTurn, ever } = state.sentBack;
    if (mends) state.sentBack = { forPrompt: forPrompt + 1, inTurn: inTurn + 1, ever: ever + 1 };
    else state.knowsOfReview = true;
    Object.assign(state, { isHeld: true, turn: event.moment === "stop" ? "open" : "waiting" });
    for (const check of checks) check.drop();
    return { sendBack, notices };
  }

  const attempts =
    project && !isWrapped ? await recordAttempts({ ...hook, project }, state, turn, ending) : [];
  for (const check of checks) check.settle(attempts.find(({ root }) => root === check.root)?.about ?? null);
  const isUnrecorded = !project && !options.check && turn.works.length > 0;
  if (turn.works.length > 0)
    await beginAnew(hook, state, Object.fromEntries(turn.works.map(({ root, left }) => [root, left])));
  Object.assign(state, {
    turn: "done",
    isHeld: false,
    sentBack: { ...state.sentBack, inTurn: 0 },
    failure: event.failure ?? null,
  });
  return { notices: isUnrecorded ? [NO_PROJECT] : notices };
}

/** Work that is still uncommitted is carried on, so that the next check sees all of it and one commit can be tied to it. */
async function beginAnew(
  { checkout }: Followed,
  state: Conversation,
  left: Record<string, Carried> = {},
): Promise<void> {
  const earlier = Object.entries(state.baselines).flatMap(([root, { carried }]) =>
    carried ? [[root, carried]] : [],
  );
  Object.assign(state, await begin(checkout.root, { ...Object.fromEntries(earlier), ...left }));
}

async function begin(
  root: string,
  carried: Record<string, Carried>,
): Promise<Pick<Conversation, "outset" | "baselines">> {
  const roots = [...new Set([root, ...Object.keys(carried)])].filter((each) => existsSync(each));
  const [outset, baselines] = await Promise.all([
    noteOutset(root),
    Promise.all(roots.map(async (each) => [each, await takeBaseline(each, carried[each])])),
  ]);
  return { outset, baselines: Object.fromEntries(baselines) };
}

function takeNotice(path: string): string[] {
  const notice = readState<string>(path);
  if (notice) rmSync(path, { force: true });
  return notice ? [notice] : [];
}
