import { FUTURE_HOURS_MAX, LIST_LENGTH_MAX } from "@/server/contract/limits";
import type { AttemptName } from "@/server/contract/records/attempt";
import type { EvidenceInput } from "@/server/contract/records/record";
import { sameAgent } from "@/server/contract/spellings";
import type { CheckVerdict } from "@/server/contract/verdicts";
import { DEFAULT_CAPABILITY } from "@/server/integrations/agents/capability";
import { Notes, type Reading } from "@/server/integrations/formats/reading";
import { distinct, groupBy, sortBy } from "@/server/lib/collections";
import { commitKey, patchKey, sameCommit } from "@/server/lib/commits";
import { formatTime, HOUR, type Micros } from "@/server/lib/time";
import type { Landed, LoggedCommit } from "./log";
import { findPullNumber, listCommits, readSubject } from "./log";
import type { Marked } from "./markers";
import { markedAgent, type OwnAgents } from "./markers";

/** An attempt that the workbench has, as `POST /commits/lookup` gives it. */
export type Owner = AttemptName & { round?: number; verdict?: CheckVerdict | null; ownClaim?: boolean };

export type HistoryContext = {
  project: string;
  resource: string | null;
  agents: OwnAgents;
  /** By commit, or by the key of a patch, the attempt that the workbench already knows to have made it. */
  owners: Map<string, Owner>;
  now: Micros;
  /** Which changes may give records. The others are read only as what a revert may undo. Default: all. */
  isWanted?: (change: Landed) => boolean;
};

/** `makers` has, by commit, the attempt that made each agent's change. */
export type History = Reading & { makers: Map<string, Owner> };

/** What a commit does to an attempt's work: puts it in, or takes it out. */
type Effect = AttemptName & { verdict: "accepted" | "rolled_back" | "relanded"; at: Micros };

/** Reads a first-parent line, oldest change first. */
export function readHistory(changes: Landed[], context: HistoryContext): History {
  const notes = new Notes();
  const history: History = { records: [], notes: [], makers: new Map() };
  const effects = new Map<Landed, Effect[]>();
  const revertedBy = revertFinder(changes);
  const findRewritten = rewriteFinder(changes, context);
  for (const change of changes) {
    if (change.time < 0 || change.time > context.now + FUTURE_HOURS_MAX * HOUR) {
      notes.add("Skipped a commit whose date is in the future, or before 1970.");
      continue;
    }
    const isWanted = context.isWanted?.(change) ?? true;
    const known = distinct(listCommits(change).map(({ hash }) => context.owners.get(hash)));
    const rewritten = known.length > 0 ? undefined : findRewritten(change);
    const made = known.length > 0 || rewritten || !isWanted ? null : toAttemptRecord(change, context, notes);
    const owners = distinct([...known, rewritten, made && { attempt: made.id }]);
    const landed = owners.map(
      ({ attempt, agent }): Effect => ({ attempt, agent, verdict: "accepted", at: change.time }),
    );
    const undone = revertedBy(change).flatMap((target) => effects.get(target)?.map(undo(change)) ?? []);
    const all = [
      ...new Map(
        [...landed, ...undone].map((effect) => [`${effect.attempt} ${effect.agent}`, effect]),
      ).values(),
    ];
    effects.set(change, all);
    if (owners[0]) history.makers.set(change.hash, owners[0]);
    if (made) history.records.push(made);
    for (const { attempt, agent, verdict, at } of isWanted ? all : []) {
      // A log cannot tell an agent that commits to the branch itself from work that a person merged.
      if (verdict === "accepted" && attempt !== `git:${change.hash}` && attempt !== rewritten?.attempt)
        continue;
      history.records.push({
        type: "judgement",
        project: context.project,
        id: notes.name(`git:${change.hash}:${verdict}:${attempt}`, "an id"),
        occurredAt: formatTime(at),
        attempt,
        ...(agent && { agent }),
        verdict,
        commit: change.hash,
      });
    }
  }
  return { ...history, notes: notes.all() };
}

/** The agent that marked the merge itself, or else the most of the commits behind it. */
export function findAgent(change: Landed, own: OwnAgents): Marked | null {
  const marks = (change.behind ?? []).flatMap((commit) => markedAgent(commit, own) ?? []);
  const [most] = sortBy([...groupBy(marks, (mark) => JSON.stringify(mark)).values()], ({ length }) => [
    -length,
  ]);
  return markedAgent(change, own) ?? most?.[0] ?? null;
}

/** An agent's own token could name anybody's commit. Its word is taken where the commit's marker bears it out. */
export function isCredible({ ownClaim, agent }: Owner, marked: string | undefined): boolean {
  return !ownClaim || sameAgent(agent, marked);
}

/** Finds the attempt whose patch a change has. Each patch lands once: the same edit made again is other work. */
function rewriteFinder(
  changes: Landed[],
  { owners, agents }: HistoryContext,
): (change: Landed) => Owner | undefined {
  const landed = new Set(changes.flatMap(listCommits).map(({ hash }) => owners.get(hash)?.attempt));
  const used = new Set<string>();
  return (change) => {
    const { patch } = change;
    const owner = patch && !used.has(patch) ? owners.get(patchKey(patch)) : undefined;
    if (!patch || !owner || landed.has(owner.attempt)) return undefined;
    used.add(patch);
    return isCredible(owner, findAgent(change, agents)?.agent) ? owner : undefined;
  };
}

/** Always later than what it undoes, so that a revert made at once, or by a slow clock, has the last word. */
function undo(revert: LoggedCommit): (effect: Effect) => Effect {
  return ({ verdict, at, ...named }) => ({
    ...named,
    verdict: verdict === "rolled_back" ? "relanded" : "rolled_back",
    at: Math.max(revert.time, at + 1),
  });
}

function toAttemptRecord(change: Landed, context: HistoryContext, notes: Notes): EvidenceInput | null {
  const marked = findAgent(change, context.agents);
  if (!marked) return null;
  const pull = findPullNumber(change);
  const behind = change.behind?.slice(0, LIST_LENGTH_MAX).map(({ hash }) => hash) ?? [];
  return {
    type: "attempt",
    project: context.project,
    id: `git:${change.hash}`,
    occurredAt: formatTime(change.time),
    cohort: { resource: context.resource, capability: DEFAULT_CAPABILITY, ...marked },
    title: notes.text(chooseTitle(change), "a subject"),
    result: "completed",
    commit: change.hash,
    ...(behind.length > 0 && { commits: behind.reverse() }),
    ...(change.patch && { patches: [change.patch] }),
    mergedOnly: true,
    links: pull ? [{ kind: "pull_request", ref: `#${pull}` }] : null,
  };
}

/** A merge's own subject says only that it is one. */
export function chooseTitle(change: Landed): string {
  const [subject = "", body] = change.message.split("\n").flatMap((line) => line.trim() || []);
  const first = change.behind?.at(-1);
  if (!first || !subject.startsWith("Merge ")) return readSubject(change);
  return subject.startsWith("Merge pull request ") && body ? body : readSubject(first);
}

function revertFinder(changes: Landed[]): (change: Landed) => Landed[] {
  const byHash = groupBy(
    changes.flatMap((change) => listCommits(change).map(({ hash }) => ({ hash, change }))),
    ({ hash }) => commitKey(hash),
  );
  const byPull = groupBy(changes, findPullNumber);
  return (commit) => {
    const messages = listCommits(commit)
      .map(({ message }) => message)
      .join("\n");
    const quoted = [...messages.matchAll(/This reverts commit ([0-9a-f]{7,64})\b/gi)].flatMap((match) => {
      const hash = match[1]?.toLowerCase() ?? "";
      return (
        byHash.get(commitKey(hash))?.flatMap((each) => (sameCommit(each.hash, hash) ? each.change : [])) ?? []
      );
    });
    if (quoted.length > 0) return quoted;
    const match = /^Revert ".*\(#(\d+)\)"(?: \(#\d+\))?$|^Merge .*[\s/']revert-(\d+)-/i.exec(
      readSubject(commit),
    );
    return match ? (byPull.get(match[1] ?? match[2]) ?? []) : [];
  };
}
