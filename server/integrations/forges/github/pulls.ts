import type { Link } from "@/server/contract/fields";
import type { AttemptName } from "@/server/contract/records/attempt";
import type { EvidenceInput } from "@/server/contract/records/record";
import { DEFAULT_CAPABILITY } from "@/server/integrations/agents/capability";
import type { Notes } from "@/server/integrations/formats/reading";
import { type Marked, markedAgent, type OwnAgents } from "@/server/integrations/git/markers";
import { sortBy } from "@/server/lib/collections";
import type { CommitChecks, Wanted } from "./checks";
import { withId } from "./ids";
import { type Approval, nameApprovers } from "./reviews";
import type { GitHubContext, Pull, PullCommit, Review } from "./types";
import { judgeHead, judgeQueue, toVerification } from "./verifications";

/** A pull request with all that was fetched about it. */
export type PullStory = {
  pull: Pull;
  commits: PullCommit[];
  /** By head commit, those that a force push replaced too. */
  checks: Map<string, CommitChecks>;
  /** Each time that the merge queue tested it. */
  queued: (CommitChecks & { at: string })[];
  wanted: Wanted[];
  reviews: Review[];
  /** Only those that count. */
  approvals: Approval[];
  /** By commit, the attempt that the workbench already knows to have made it. */
  owners: Map<string, AttemptName>;
};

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
  const { pull, wanted } = story;
  // The workbench says more of an owner than a record may.
  const owners = new Map(
    [...story.owners].map(([commit, { attempt, agent }]) => [commit, { attempt, agent }]),
  );
  const { project, resource, repository } = context;
  const workItem = `${repository.full_name}#${pull.number}`;
  const merge = pull.merged_at ? pull.merge_commit_sha : null;
  const records: EvidenceInput[] = [];
  const [tries, makers] = [listTries(story), new Map<string, AttemptName>(owners)];
  let lastTry: AttemptName | null = null;

  for (const [index, { head, at, checks }] of tries.entries()) {
    const owner = owners.get(head) ?? (head === pull.head.sha ? owners.get(merge ?? "") : undefined);
    const named = owner ?? (agent && { attempt: `github:${repository.id}:${head}` });
    if (!named) continue;
    lastTry = named;
    makers.set(head, named);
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
        links: linksTo(pull),
      });
    }
    const queued = story.queued.filter((turn) => tries.findLast((each) => each.at <= turn.at)?.head === head);
    for (const verified of [...judgeHead(checks, wanted), ...judgeQueue(queued, wanted)])
      records.push(toVerification(verified, { project, ...named }, notes));
  }

  for (const { at, ...approval } of story.approvals) {
    const maker = makers.get(approval.commit);
    const tree = story.commits.find(({ sha }) => sha === approval.commit)?.commit.tree.sha;
    const said = { ...approval, tree, occurredAt: at, links: linksTo(pull) };
    if (maker) records.push(withId({ type: "judgement" as const, project, ...maker, ...said }));
  }

  if (lastTry && pull.closed_at) {
    const verdict = pull.merged_at ? "accepted" : "rejected";
    const by = pull.merged_at && nameApprovers(story.reviews, pull.merged_at);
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
    links: linksTo(pull),
  });
}

function linksTo({ number, html_url }: Pull): Link[] {
  return [{ kind: "pull_request", ref: `#${number}`, url: html_url }];
}

/** Each head that CI ran on, in order. A pull request that ended has its last head as a try in any case. */
function listTries({ pull, checks }: PullStory): { head: string; at: string; checks: CommitChecks }[] {
  const tried = [...checks].flatMap(([head, own]) => {
    const [at] = own.checks.map(({ startedAt }) => startedAt ?? pull.created_at).sort();
    return at ? [{ head, at, checks: own }] : [];
  });
  if (pull.closed_at && !tried.some(({ head }) => head === pull.head.sha)) {
    tried.push({ head: pull.head.sha, at: pull.closed_at, checks: { checks: [], runs: [] } });
  }
  return sortBy(tried, ({ head, at }) => [Number(head === pull.head.sha), at]);
}
