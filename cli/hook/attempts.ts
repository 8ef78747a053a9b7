// A turn's own work, and its record.

import { existsSync } from "node:fs";
import { basename } from "node:path";
import { inferBaseline, listWorkTrees } from "@/cli/agent/baseline";
import { changeFields } from "@/cli/agent/changes";
import { type AttemptInput, buildCohort } from "@/cli/agent/cohort";
import { type Conversation, listOthers, readConversation } from "@/cli/agent/conversation";
import { type Call, listToolCalls, readCalls, toConduct } from "@/cli/agent/journal";
import { countMoves } from "@/cli/agent/reflog";
import { spool } from "@/cli/agent/spool";
import { hashed } from "@/cli/agent/state";
import { readTranscript } from "@/cli/agent/transcript";
import { findWork, type Work } from "@/cli/agent/work";
import type { AttemptName } from "@/server/contract/records/attempt";
import { summarizeTranscript } from "@/server/integrations/agents/transcript";
import { distinct, sortBy } from "@/server/lib/collections";
import { claimFor } from "./claim";
import type { Followed } from "./hook";

export type Ending = Pick<AttemptInput, "result" | "stopReason">;
export type Turn = { works: Work[]; calls: Call[]; seesResults: boolean };
export type About = AttemptName & { project: string };

const COMMITS_KEPT = 200;
// A file's time comes from a coarser clock than the process's.
const CLOCK_SLACK_MS = 1_000;

export async function findOwnWork(hook: Followed, state: Conversation, isEnding: boolean): Promise<Turn> {
  const { adapter, checkout, files } = hook;
  const { outset, baselines } = state;
  const isInTurn = ({ atMs, result }: Call): boolean => (result?.atMs ?? atMs) >= outset.atMs;
  const all = readCalls(files.journal);
  const [calls, seesResults] = [all.filter(isInTurn), all.some(({ result }) => result)];
  const rivals = listOthers(checkout, files, outset.atMs - CLOCK_SLACK_MS);
  const others = rivals.flatMap(({ journal }) => readCalls(journal).filter(isInTurn));
  const states = rivals.flatMap((each) => readConversation(each) ?? []);

  const works: Work[] = [];
  for (const root of await listRoots(checkout.root, state, calls)) {
    const taken = {
      commits: states.flatMap(({ commits }) => commits),
      files: states.flatMap((each) => each.baselines[root]?.carried?.files ?? []),
    };
    const witnesses = { root, moves: countMoves(root), own: calls, others, taken, seesResults, isEnding };
    const baseline = baselines[root] ?? (await inferBaseline(root, outset));
    const work = await findWork(root, baseline, claimFor({ ...witnesses, signature: adapter.signature }));
    if (work) works.push(work);
  }
  return { works, calls, seesResults };
}

/** One for each work tree that the turn changed. The calls and the tokens go with the first. */
export async function recordAttempts(
  { adapter, event, options, project, checkout }: Followed & { project: string },
  state: Conversation,
  { works, calls, seesResults }: Turn,
  ending: Ending,
): Promise<{ root: string; about: About }[]> {
  if (works.length === 0) return [];
  const read = summarizeTranscript(adapter, readTranscript(state.transcript), state.outset.atMs);
  const model = (event.moment !== "prompt" && event.model) || read.model || state.model;
  const cohort = buildCohort(options, { agent: adapter.agent, model }, checkout);
  const recorded = [];
  for (const [index, work] of works.entries()) {
    const occurredAt = new Date().toISOString();
    const id = `turn-${hashed(event.conversation, occurredAt, work.root)}`;
    const shown = index === 0 ? listToolCalls(calls, seesResults) : [];
    spool(checkout, [
      {
        type: "attempt",
        project,
        cohort,
        id,
        occurredAt,
        workItem: `conversation-${hashed(event.conversation)}`,
        continues: state.recorded > 0,
        try: ++state.recorded,
        ...ending,
        ...(await changeFields(work.root, work)),
        conduct: toConduct(shown, state.sentBack.inTurn, index === 0 ? read.tokens : undefined),
        links: [{ kind: "conversation", ref: event.conversation }],
      },
    ]);
    state.commits = [...state.commits, ...work.commits].slice(-COMMITS_KEPT);
    recorded.push({ root: work.root, about: { project, attempt: id, agent: cohort.agent } });
  }
  return recorded;
}

/** The work trees that the turn began in, worked in, or made. */
async function listRoots(
  root: string,
  { baselines, outset }: Conversation,
  calls: Call[],
): Promise<string[]> {
  // One work tree may lie inside another.
  const all = calls.length > 0 ? sortBy(await listWorkTrees(root), ({ length }) => [-length]) : [];
  const edited = calls
    .flatMap(({ edits = [] }) => edits)
    .map((path) => all.find((each) => path.startsWith(`${each}/`)));
  const made = all.filter(
    (each) =>
      !Object.hasOwn(outset.moves, each) &&
      calls.some(({ runs, target }) => runs && target?.includes(basename(each))),
  );
  const roots = [...Object.keys(baselines), ...calls.map((call) => call.root), ...edited, ...made, root];
  return distinct(roots).filter((each) => existsSync(`${each}/.git`));
}
