import { Problem } from "@/server/contract/problem";
import type { AttemptName } from "@/server/contract/records/attempt";
import type { EvidenceInput } from "@/server/contract/records/record";
import { agentOfPull, judgementBy, readPull, revertedBy } from "@/server/integrations/forges/github/pulls";
import type { CheckRun, GitHubContext, Pull, WorkflowRun } from "@/server/integrations/forges/github/types";
import { provesBranch, readWorkflowRuns } from "@/server/integrations/forges/github/workflows";
import { Notes, type Reading } from "@/server/integrations/formats/reading";
import type { OwnAgents } from "@/server/integrations/git/markers";
import { distinct, sortBy } from "@/server/lib/collections";
import type { GitHubApi } from "./api";

export type GitHubRequest = {
  owner: string;
  repo: string;
  project: string;
  resource: string | undefined;
  since: Date;
  agents: OwnAgents;
  ownersOf: (commits: string[]) => Promise<Map<string, AttemptName>>;
  onProgress?: (done: number, total: number) => void;
};

// GitHub lists no more than these.
const PULL_COMMITS_MAX = 250;
const WORKFLOW_RUNS_MAX = 1_000;

/** Reads what changed in a repository since a time. */
export async function readGitHub(api: GitHubApi, request: GitHubRequest): Promise<Reading> {
  const { owner, repo, project } = request;
  const { data: repository } = await api.request("GET /repos/{owner}/{repo}", { owner, repo });
  if (!repository.full_name) {
    throw new Problem("invalid_input", "That address does not answer as GitHub's API. Check --base-url.");
  }
  const context = { project, resource: request.resource ?? repository.full_name, repository };
  return new RepositoryReader(api, request, context).read();
}

type Effect = { attempt: AttemptName; live: boolean };

class RepositoryReader {
  private readonly notes = new Notes();
  private readonly records: EvidenceInput[] = [];
  /** By pull request, the attempts whose work its merge put in or took out. */
  private readonly effects = new Map<number, Effect[]>();
  private readonly where: { owner: string; repo: string; per_page: number };

  constructor(
    private readonly api: GitHubApi,
    private readonly request: GitHubRequest,
    private readonly context: GitHubContext,
  ) {
    this.where = { owner: request.owner, repo: request.repo, per_page: 100 };
  }

  async read(): Promise<Reading> {
    const pulls = await this.changedPulls();
    for (const [index, pull] of pulls.entries()) {
      await this.readPull(pull);
      this.request.onProgress?.(index + 1, pulls.length);
    }
    const proofs = readWorkflowRuns(await this.branchRuns(), this.context, this.notes);
    // Two pull requests can share a commit, and a page can repeat a row of the page before.
    const once = new Map([...this.records, ...proofs].reverse().map((record) => [record.id, record]));
    return { records: [...once.values()].reverse(), notes: this.notes.all() };
  }

  private async changedPulls(): Promise<Pull[]> {
    const query = { ...this.where, state: "all", sort: "updated", direction: "desc" } as const;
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
    const { owner, repo } = this.where;
    const reply = await this.api
      .request("GET /repos/{owner}/{repo}/pulls/{pull_number}", { owner, repo, pull_number })
      .catch((error) => (error.status === 404 ? null : Promise.reject(error)));
    if (!reply) this.notes.add(`Skipped a revert of #${pull_number}, which is not a pull request.`);
    return reply ? this.readPull(reply.data) : [];
  }

  private async readTries(pull: Pull): Promise<AttemptName | null> {
    const query = { ...this.where, pull_number: pull.number };
    const commits = await this.api.paginate("GET /repos/{owner}/{repo}/pulls/{pull_number}/commits", query);
    if (commits.length >= PULL_COMMITS_MAX) {
      this.notes.add(`GitHub lists only the first ${PULL_COMMITS_MAX} commits of #${pull.number}.`);
    }
    const agent = agentOfPull(pull, commits, this.request.agents);
    const replaced = agent ? await this.headsThatRan(pull) : [];
    const heads = distinct([...replaced, ...commits.map(({ sha }) => sha), pull.head.sha]);
    const owners = await this.request.ownersOf(distinct([...heads, pull.merged_at && pull.merge_commit_sha]));
    if (!agent && owners.size === 0) return null;

    const checks = new Map<string, CheckRun[]>();
    for (const ref of heads) {
      const every = { ...this.where, ref, filter: "all" } as const;
      checks.set(ref, await this.api.paginate("GET /repos/{owner}/{repo}/commits/{ref}/check-runs", every));
    }
    const reviews = pull.merged_at
      ? await this.api.paginate("GET /repos/{owner}/{repo}/pulls/{pull_number}/reviews", query)
      : [];
    const { records, lastTry } = readPull(
      { pull, commits, checks, reviews, owners },
      agent,
      this.context,
      this.notes,
    );
    this.records.push(...records);
    return lastTry;
  }

  /** A force push takes a failed head out of the pull request, but not out of the runs of its branch. */
  private async headsThatRan({ head, created_at, closed_at }: Pull): Promise<string[]> {
    const created = closed_at ? `${created_at}..${closed_at}` : `>=${created_at}`;
    const query = { ...this.where, branch: head.ref, event: "pull_request", created };
    const runs = await this.api.paginate("GET /repos/{owner}/{repo}/actions/runs", query);
    // Any fork can have a branch of that name.
    return runs.filter((run) => run.head_repository?.id === head.repo?.id).map((run) => run.head_sha);
  }

  private async branchRuns(): Promise<WorkflowRun[]> {
    const { owner, repo } = this.where;
    const created = `>=${this.request.since.toISOString().slice(0, 19)}Z`;
    const query = { ...this.where, branch: this.context.repository.default_branch, created };
    const latest = await this.api.paginate("GET /repos/{owner}/{repo}/actions/runs", query);
    if (latest.length >= WORKFLOW_RUNS_MAX) {
      this.notes.add(`GitHub lists only the latest ${WORKFLOW_RUNS_MAX} workflow runs. Sync more often.`);
    }
    const runs: WorkflowRun[] = [];
    for (const run of latest.filter(provesBranch)) {
      // The list has only a run's last attempt, and a failure that passed on a re-run is a flake.
      for (let attempt_number = 1; attempt_number < (run.run_attempt ?? 1); attempt_number++) {
        const route = "GET /repos/{owner}/{repo}/actions/runs/{run_id}/attempts/{attempt_number}";
        runs.push((await this.api.request(route, { owner, repo, run_id: run.id, attempt_number })).data);
      }
      runs.push(run);
    }
    return runs;
  }
}
