import { Problem } from "@/server/contract/problem";
import type { AttemptName } from "@/server/contract/records/attempt";
import type { EvidenceInput } from "@/server/contract/records/record";
import type { CommitChecks, Wanted } from "@/server/integrations/forges/github/checks";
import {
  agentOfPull,
  judgementBy,
  type PullStory,
  readPull,
  revertedBy,
} from "@/server/integrations/forges/github/pulls";
import { type Approval, listApprovals } from "@/server/integrations/forges/github/reviews";
import type { GitHubContext, Pull, WorkflowRun } from "@/server/integrations/forges/github/types";
import {
  findQueuedPull,
  provesBranch,
  readWorkflowRuns,
} from "@/server/integrations/forges/github/workflows";
import { Notes, type Reading } from "@/server/integrations/formats/reading";
import type { OwnAgents } from "@/server/integrations/git/markers";
import { distinct, sortBy } from "@/server/lib/collections";
import { type GitHubApi, gitHubFailure, PAGE, unless, type Where } from "./api";
import { ChecksReader } from "./checks";

export type GitHubRequest = Where & {
  project: string;
  resource: string | undefined;
  since: Date;
  /** The checks that verify, beside those that the branch requires. */
  checks: string[];
  /** The parts that a sync which was cut short has already sent. */
  done?: string[];
  agents: OwnAgents;
  ownersOf: (commits: string[]) => Promise<Map<string, AttemptName>>;
  onProgress?: (done: number, total: number) => void;
};

// GitHub lists no more than these.
const PULL_COMMITS_MAX = 250;
const WORKFLOW_RUNS_MAX = 1_000;

export type GitHubReading = Reading & {
  /** Why GitHub could not be read to the end. The records are then those of the parts that are `done`. */
  failure: string | null;
  done: string[];
};

/** Reads what changed in a repository since a time. */
export async function readGitHub(api: GitHubApi, request: GitHubRequest): Promise<GitHubReading> {
  const { owner, repo, project } = request;
  let reader: RepositoryReader | undefined;
  let failure: string | null = null;
  try {
    const { data: repository } = await api.request("GET /repos/{owner}/{repo}", { owner, repo });
    if (!repository.full_name) {
      throw new Problem("invalid_input", "That address does not answer as GitHub's API. Check --base-url.");
    }
    const context = { project, resource: request.resource ?? repository.full_name, repository };
    reader = new RepositoryReader(api, request, context);
    await reader.read();
  } catch (error) {
    failure = gitHubFailure(error);
    if (!failure) throw error;
  }
  return { records: [], notes: [], done: request.done ?? [], ...reader?.sumUp(), failure };
}

type Effect = { attempt: AttemptName; live: boolean };

class RepositoryReader {
  private readonly notes = new Notes();
  private readonly warnings: string[] = [];
  private readonly records: EvidenceInput[] = [];
  private readonly branchRuns: WorkflowRun[] = [];
  /** By pull request, the attempts whose work its merge put in or took out. */
  private readonly effects = new Map<number, Effect[]>();
  private readonly writers = new Map<string, boolean>();
  private readonly done: Set<string>;
  private readonly where: Where;
  private readonly checks: ChecksReader;
  private queueRuns: WorkflowRun[] | undefined;

  constructor(
    private readonly api: GitHubApi,
    private readonly request: GitHubRequest,
    private readonly context: GitHubContext,
  ) {
    this.done = new Set(request.done);
    this.where = { owner: request.owner, repo: request.repo };
    this.checks = new ChecksReader(api, this.where, this.notes);
  }

  async read(): Promise<void> {
    const pulls = await this.changedPulls();
    for (const [index, pull] of pulls.entries()) {
      await this.once(`pull ${pull.number} ${pull.updated_at}`, () => this.readPull(pull));
      this.request.onProgress?.(index + 1, pulls.length);
    }
    const runs = await this.listRuns({ branch: this.context.repository.default_branch });
    for (const run of runs.filter(provesBranch))
      await this.once(`run ${run.id} ${run.run_attempt}`, () => this.readBranchRun(run));
  }

  sumUp(): Omit<GitHubReading, "failure"> {
    const proofs = readWorkflowRuns(this.branchRuns, this.context, this.notes);
    // Two pull requests can share a commit, and a page can repeat a row of the page before.
    const once = new Map([...this.records, ...proofs].reverse().map((record) => [record.id, record]));
    const records = [...once.values()].reverse();
    return {
      records,
      notes: this.notes.all(),
      warnings: [...this.warnings, ...this.checks.listWarnings()],
      done: [...this.done],
    };
  }

  private async once(part: string, read: () => Promise<unknown>): Promise<void> {
    if (!this.done.has(part)) await read();
    this.done.add(part);
  }

  private async changedPulls(): Promise<Pull[]> {
    const query = { ...this.where, ...PAGE, state: "all", sort: "updated", direction: "desc" } as const;
    const pulls = await this.api.paginate("GET /repos/{owner}/{repo}/pulls", query, ({ data }, done) => {
      const recent = data.filter(({ updated_at }) => new Date(updated_at) >= this.request.since);
      if (recent.length < data.length) done();
      return recent;
    });
    return sortBy(pulls, ({ number }) => [number]);
  }

  private async readPull(pull: Pull): Promise<Effect[]> {
    const lastTry = await this.readTries(pull);
    const undone = await this.undoneBy(pull);
    for (const { attempt, live } of undone) {
      const verdict = live ? "relanded" : "rolled_back";
      const by = pull.user?.login ?? null;
      this.records.push(judgementBy(pull, { project: this.context.project, ...attempt, verdict, by }));
    }
    const own = lastTry && pull.merged_at ? [{ attempt: lastTry, live: true }] : [];
    this.effects.set(pull.number, [...own, ...undone]);
    return [...own, ...undone];
  }

  private async undoneBy(pull: Pull): Promise<Effect[]> {
    const number = revertedBy(pull, this.context.repository.full_name);
    if (number === null) return [];
    const effects = this.effects.get(number) ?? (await this.readEarlierPull(number));
    return effects.map(({ attempt, live }) => ({ attempt, live: !live }));
  }

  private async readEarlierPull(pull_number: number): Promise<Effect[]> {
    const reply = await this.api
      .request("GET /repos/{owner}/{repo}/pulls/{pull_number}", { ...this.where, pull_number })
      .catch(unless(404));
    if (!reply) this.notes.add(`Skipped a revert of #${pull_number}, which is not a pull request.`);
    return reply ? this.readPull(reply.data) : [];
  }

  private async readTries(pull: Pull): Promise<AttemptName | null> {
    const query = { ...this.where, ...PAGE, pull_number: pull.number };
    const commits = await this.api.paginate("GET /repos/{owner}/{repo}/pulls/{pull_number}/commits", query);
    if (commits.length >= PULL_COMMITS_MAX) {
      this.notes.add(`GitHub lists only the first ${PULL_COMMITS_MAX} commits of #${pull.number}.`);
    }
    const agent = agentOfPull(pull, commits, this.request.agents);
    const replaced = agent ? await this.headsThatRan(pull) : [];
    const heads = distinct([...replaced, ...commits.map(({ sha }) => sha), pull.head.sha]);
    const owners = await this.request.ownersOf(distinct([...heads, pull.merged_at && pull.merge_commit_sha]));
    if (!agent && owners.size === 0) return null;

    const wanted = await this.listWanted(pull);
    const checks = new Map<string, CommitChecks>();
    for (const head of heads) checks.set(head, await this.checks.read(head, wanted));
    const queued = await this.readQueued(pull, wanted);
    const reviews = await this.api.paginate("GET /repos/{owner}/{repo}/pulls/{pull_number}/reviews", query);
    const approvals = await this.ofWriters(listApprovals(pull, reviews, this.request.agents));
    const story = { pull, commits, checks, queued, wanted, reviews, approvals, owners };
    const { records, lastTry } = readPull(story, agent, this.context, this.notes);
    this.records.push(...records);
    return lastTry;
  }

  /** A pull request on top of another's branch is held to what the default branch requires. */
  private async listWanted({ base }: Pull): Promise<Wanted[]> {
    const own = await this.checks.listRequired(base.ref);
    const required =
      own.length > 0 ? own : await this.checks.listRequired(this.context.repository.default_branch);
    return [...required, ...this.request.checks.map((name) => ({ name }))];
  }

  private async readQueued({ number }: Pull, wanted: Wanted[]): Promise<PullStory["queued"]> {
    this.queueRuns ??= await this.listRuns({ event: "merge_group" });
    const runs = this.queueRuns.filter((run) => findQueuedPull(run) === number);
    if (runs.every(({ conclusion, run_attempt = 1 }) => conclusion === "success" && run_attempt === 1))
      return [];
    const queued: PullStory["queued"] = [];
    for (const [commit, at] of new Map(runs.map(({ head_sha, created_at }) => [head_sha, created_at])))
      queued.push({ ...(await this.checks.read(commit, wanted)), at });
    return queued;
  }

  /** Anyone may approve a public pull request. Taking an approval back needs no right. */
  private async ofWriters(approvals: Approval[]): Promise<Approval[]> {
    for (const { verdict, by: username } of approvals) {
      if (verdict !== "approved" || this.writers.has(username)) continue;
      const reply = await this.api
        .request("GET /repos/{owner}/{repo}/collaborators/{username}/permission", { ...this.where, username })
        .catch(unless(403, 404));
      if (!reply)
        this.warnings.push(
          `GitHub does not say whether ${username} may write, so their approval is not counted.`,
        );
      this.writers.set(username, ["admin", "write"].includes(reply?.data.permission ?? ""));
    }
    return approvals.filter(({ verdict, by }) => verdict !== "approved" || this.writers.get(by));
  }

  /** A force push takes a failed head out of the pull request, but not out of the runs of its branch. */
  private async headsThatRan({ head, created_at, closed_at }: Pull): Promise<string[]> {
    const created = closed_at ? `${created_at}..${closed_at}` : `>=${created_at}`;
    const runs = await this.listRuns({ branch: head.ref, event: "pull_request", created });
    // Any fork can have a branch of that name.
    return runs.filter((run) => run.head_repository?.id === head.repo?.id).map((run) => run.head_sha);
  }

  private async listRuns(filter: {
    branch?: string;
    event?: string;
    created?: string;
  }): Promise<WorkflowRun[]> {
    // From the start of a day, so that the next sync asks the same, and can be told that nothing changed.
    const created = `>=${this.request.since.toISOString().slice(0, 10)}`;
    const query = { ...this.where, ...PAGE, created, ...filter };
    const runs = await this.api.paginate("GET /repos/{owner}/{repo}/actions/runs", query);
    if (runs.length >= WORKFLOW_RUNS_MAX) {
      this.notes.add(`GitHub lists only the latest ${WORKFLOW_RUNS_MAX} workflow runs. Sync more often.`);
    }
    return runs;
  }

  /** The list has only a run's last attempt, and a failure that passed on a re-run is a flake. */
  private async readBranchRun(run: WorkflowRun): Promise<void> {
    const route = "GET /repos/{owner}/{repo}/actions/runs/{run_id}/attempts/{attempt_number}";
    for (let attempt_number = 1; attempt_number < (run.run_attempt ?? 1); attempt_number++) {
      const { data } = await this.api.request(route, { ...this.where, run_id: run.id, attempt_number });
      this.branchRuns.push(data);
    }
    this.branchRuns.push(run);
  }
}
