import type { AttemptName, CriterionState } from "@/server/contract/records/attempt";
import type { EvidenceInput } from "@/server/contract/records/record";
import { DEFAULT_CAPABILITY } from "@/server/integrations/agents/capability";
import type { Notes } from "@/server/integrations/formats/reading";
import { type Marked, markedAgent, type OwnAgents } from "@/server/integrations/git/markers";
import { groupBy, sortBy } from "@/server/lib/collections";
import { withId } from "./ids";
import type { CheckRun, GitHubContext, Pull, PullCommit, PullStory, Review } from "./types";

export function agentOfPull(pull: Pull, commits: PullCommit[], own: OwnAgents): Marked | null {
  const marks = [
    { author: pull.user?.login ?? "", message: `${pull.title}\n\n${pull.body ?? ""}` },
    ...commits.map(({ commit: { author, message } }) => ({
      author: `${author?.name} <${author?.email}>`,
      message,
    })),
  ].flatMap((each) => markedAgent(each, own) ?? []);
  return marks.find(({ agent, model }) => agent === marks[0]?.agent && model) ?? marks[0] ?? null;
}

/** The pull request that this one takes back, by the conventions of GitHub's Revert button. */
export function revertedBy(pull: Pull, fullName: string): number | null {
  if (!pull.merged_at) return null;
  const [, repository, inBody] = /^Reverts (\S+)#(\d{1,9})\b/i.exec(pull.body ?? "") ?? [];
  const number =
    /^revert-(\d{1,9})-/.exec(pull.head.ref)?.[1] ??
    (repository?.toLowerCase() === fullName.toLowerCase() ? inBody : undefined);
  // Only an earlier one can be reverted, which also ends any chain of them.
  return Number(number) < pull.number ? Number(number) : null;
}

export type PullReading = { records: EvidenceInput[]; lastTry: AttemptName | null };

export function readPull(
  story: PullStory,
  agent: Marked | null,
  context: GitHubContext,
  notes: Notes,
): PullReading {
  const { pull, checks, owners } = story;
  const { project, resource, repository } = context;
  const workItem = `${repository.full_name}#${pull.number}`;
  const merge = pull.merged_at ? pull.merge_commit_sha : null;
  const records: EvidenceInput[] = [];
  let lastTry: AttemptName | null = null;

  for (const [index, { head, at }] of listTries(story).entries()) {
    const owner = owners.get(head) ?? (head === pull.head.sha ? owners.get(merge ?? "") : undefined);
    const named = owner ?? (agent && { attempt: `github:${repository.id}:${head}` });
    if (!named) continue;
    lastTry = named;
    if (agent && !owner) {
      records.push({
        type: "attempt",
        project,
        id: named.attempt,
        occurredAt: at,
        cohort: { resource, capability: DEFAULT_CAPABILITY, ...agent },
        title: notes.text(pull.title, "a title"),
        workItem,
        try: index + 1,
        result: "completed",
        commit: head,
        links: [{ kind: "pull_request", ref: `#${pull.number}`, url: pull.html_url }],
      });
    }
    records.push(...toVerifications(checks.get(head) ?? [], { project, ...named }, notes));
  }

  if (lastTry && pull.closed_at) {
    const verdict = pull.merged_at ? "accepted" : "rejected";
    const by = pull.merged_at && approvers(story.reviews, pull.merged_at);
    records.push(
      judgementBy(pull, { project, ...lastTry, verdict, by: by ? notes.name(by, "a name") : null }),
    );
  }
  return { records, lastTry };
}

type Judged = AttemptName & {
  project: string;
  verdict: "accepted" | "rejected" | "rolled_back" | "relanded";
  by: string | null;
};

export function judgementBy(pull: Pull, judged: Judged): EvidenceInput {
  return withId({
    ...judged,
    type: "judgement" as const,
    occurredAt: pull.merged_at ?? pull.closed_at ?? pull.updated_at,
    commit: pull.merged_at ? pull.merge_commit_sha : null,
    links: [{ kind: "pull_request", ref: `#${pull.number}`, url: pull.html_url }],
  });
}

/** Each head that CI ran on, in order. A pull request that ended has its last head as a try in any case. */
function listTries({ pull, checks }: PullStory): { head: string; at: string }[] {
  const tried = [...checks].flatMap(([head, runs]) => {
    const [at] = runs.map((run) => run.started_at ?? pull.created_at).sort();
    return at ? [{ head, at }] : [];
  });
  if (pull.closed_at && !tried.some(({ head }) => head === pull.head.sha)) {
    tried.push({ head: pull.head.sha, at: pull.closed_at });
  }
  return sortBy(tried, ({ head, at }) => [Number(head === pull.head.sha), at]);
}

/** A check suite is a verifier, and each re-run of its checks is a further round. */
function toVerifications(
  runs: CheckRun[],
  about: AttemptName & { project: string },
  notes: Notes,
): EvidenceInput[] {
  // The checks that finish first must not pass the gate alone.
  if (runs.some(({ status }) => status !== "completed")) return [];
  const nameOf = (name: string): string => notes.name(name || "(unnamed)", "a check's name");
  const suites = groupBy(
    sortBy(runs, ({ id }) => [id]),
    ({ app, check_suite }) => `${app?.slug ?? "github"}#${check_suite?.id ?? 0}`,
  );
  return [...suites].flatMap(([verifier, suite]) => {
    const checks = notes.list([...groupBy(suite, ({ name }) => name).values()], "checks");
    const rounds = Math.max(...checks.map((reruns) => reruns.length));
    return Array.from({ length: rounds }, (_, round) => {
      const current = checks.flatMap((reruns) => reruns.slice(0, round + 1).slice(-1));
      return withId({
        ...about,
        type: "verification" as const,
        occurredAt:
          current
            .map((run) => run.completed_at)
            .sort()
            .at(-1) ?? "",
        round: round + 1,
        verifier: { id: verifier, kind: "deterministic" },
        criteria: current.map(({ name, conclusion }) => ({
          key: nameOf(name),
          state: toCriterionState(conclusion),
          // Most workflows skip a job or two, and GitHub merges over those.
          required: conclusion !== "skipped" && conclusion !== "neutral",
        })),
        links: current.map(({ name, html_url }) => ({
          kind: "check",
          ref: nameOf(name),
          url: html_url,
        })),
      });
    });
  });
}

function toCriterionState(conclusion: CheckRun["conclusion"]): CriterionState {
  if (conclusion === "success") return "passed";
  return conclusion === "failure" ? "failed" : "inconclusive";
}

/** Those whose last word before the merge was an approval. */
function approvers(reviews: Review[], mergedAt: string): string {
  const words = reviews.filter(
    ({ state, submitted_at }) => state !== "COMMENTED" && submitted_at && submitted_at <= mergedAt,
  );
  const last = new Map(words.map(({ user, state }) => [user?.login, state]));
  return [...last].flatMap(([login, state]) => (login && state === "APPROVED" ? [login] : [])).join(", ");
}
