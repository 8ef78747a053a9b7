import { FUTURE_HOURS_MAX } from "@/server/contract/limits";
import type { AttemptName } from "@/server/contract/records/attempt";
import type { EvidenceInput } from "@/server/contract/records/record";
import { DEFAULT_CAPABILITY } from "@/server/integrations/agents/capability";
import { Notes, type Reading } from "@/server/integrations/formats/reading";
import { groupBy } from "@/server/lib/collections";
import { commitKey, sameCommit } from "@/server/lib/commits";
import { formatTime, HOUR, type Micros } from "@/server/lib/time";
import { type Authored, markedAgent, type OwnAgents } from "./markers";

export type LoggedCommit = Authored & { hash: string; time: Micros };

export type HistoryContext = {
  project: string;
  resource: string | null;
  agents: OwnAgents;
  /** By commit, the attempt that the workbench already knows to have made it. */
  owners: Map<string, AttemptName>;
  now: Micros;
};

/** What a commit does to an attempt's work: puts it in, or takes it out. */
type Effect = AttemptName & { verdict: "accepted" | "rolled_back" | "relanded"; at: Micros };

/** Reads a first-parent line, oldest commit first. */
export function readHistory(commits: LoggedCommit[], context: HistoryContext): Reading {
  const notes = new Notes();
  const records: EvidenceInput[] = [];
  const effects = new Map<LoggedCommit, Effect[]>();
  const revertedBy = revertFinder(commits);

  for (const commit of commits) {
    if (commit.time < 0 || commit.time > context.now + FUTURE_HOURS_MAX * HOUR) {
      notes.add("Skipped a commit whose date is in the future, or before 1970.");
      continue;
    }
    const own = context.owners.get(commit.hash);
    const made = own ? null : toAttemptRecord(commit, context, notes);
    const named = own ?? (made && { attempt: made.id });
    const landed: Effect[] = named ? [{ ...named, verdict: "accepted", at: commit.time }] : [];
    const undone = revertedBy(commit).flatMap((target) => effects.get(target)?.map(undo(commit)) ?? []);
    const all = [
      ...new Map(
        [...landed, ...undone].map((effect) => [`${effect.attempt} ${effect.agent}`, effect]),
      ).values(),
    ];
    effects.set(commit, all);

    if (made) records.push(made);
    for (const { attempt, agent, verdict, at } of all) {
      // A log cannot tell an agent that commits to the branch itself from work that a person merged.
      if (verdict === "accepted" && attempt !== `git:${commit.hash}`) continue;
      records.push({
        type: "judgement",
        project: context.project,
        id: notes.name(`git:${commit.hash}:${verdict}:${attempt}`, "an id"),
        occurredAt: formatTime(at),
        attempt,
        ...(agent && { agent }),
        verdict,
        commit: commit.hash,
      });
    }
  }
  return { records, notes: notes.all() };
}

/** Always later than what it undoes, so that a revert made at once, or by a slow clock, has the last word. */
function undo(revert: LoggedCommit): (effect: Effect) => Effect {
  return ({ verdict, at, ...named }) => ({
    ...named,
    verdict: verdict === "rolled_back" ? "relanded" : "rolled_back",
    at: Math.max(revert.time, at + 1),
  });
}

function toAttemptRecord(commit: LoggedCommit, context: HistoryContext, notes: Notes): EvidenceInput | null {
  const marked = markedAgent(commit, context.agents);
  if (!marked) return null;
  const pull = findPullNumber(commit);
  return {
    type: "attempt",
    project: context.project,
    id: `git:${commit.hash}`,
    occurredAt: formatTime(commit.time),
    cohort: { resource: context.resource, capability: DEFAULT_CAPABILITY, ...marked },
    title: notes.text(readSubject(commit), "a subject"),
    result: "completed",
    commit: commit.hash,
    mergedOnly: true,
    links: pull ? [{ kind: "pull_request", ref: `#${pull}` }] : null,
  };
}

function readSubject({ message }: Authored): string {
  return message.split("\n", 1)[0]?.trim() ?? "";
}

/** The pull request that a squash or a merge commit landed. */
function findPullNumber(commit: LoggedCommit): string | undefined {
  const match = /^Merge pull request #(\d{1,9})\b|\(#(\d{1,9})\)$/i.exec(readSubject(commit));
  return match?.[1] ?? match?.[2];
}

function revertFinder(commits: LoggedCommit[]): (commit: LoggedCommit) => LoggedCommit[] {
  const byHash = groupBy(commits, ({ hash }) => commitKey(hash));
  const byPull = groupBy(commits, findPullNumber);
  return (commit) => {
    const quoted = [...commit.message.matchAll(/This reverts commit ([0-9a-f]{7,64})\b/gi)].flatMap(
      (match) => {
        const hash = match[1]?.toLowerCase() ?? "";
        return byHash.get(commitKey(hash))?.filter((each) => sameCommit(each.hash, hash)) ?? [];
      },
    );
    if (quoted.length > 0) return quoted;
    const match = /^Revert ".*\(#(\d+)\)"(?: \(#\d+\))?$|^Merge .*[\s/']revert-(\d+)-/i.exec(
      readSubject(commit),
    );
    return match ? (byPull.get(match[1] ?? match[2]) ?? []) : [];
  };
}
