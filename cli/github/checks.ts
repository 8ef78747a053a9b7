// Fetches what CI said, with whatever the token may read.

import {
  ACTIONS_APP,
  type Check,
  type CommitChecks,
  fromCheckRuns,
  fromStatuses,
  isWanted,
  type Wanted,
} from "@/server/integrations/forges/github/checks";
import type { CheckRun, Status, WorkflowRun } from "@/server/integrations/forges/github/types";
import type { Notes } from "@/server/integrations/formats/reading";
import { type GitHubApi, PAGE, unless, type Where } from "./api";

const NAMES_SHOWN = 10;
const TIMED_OUT = /has exceeded the maximum execution time/;

export class ChecksReader {
  /** The names of the checks that ran where none counts. */
  private readonly uncounted = new Set<string>();
  private readonly refused = { checkRuns: false, statuses: false };
  private readonly required = new Map<string, Wanted[]>();

  constructor(
    private readonly api: GitHubApi,
    private readonly where: Where,
    private readonly notes: Notes,
  ) {}

  /** By its rulesets and its protection. A private repository on the free plan answers 403 for rulesets. */
  async listRequired(branch: string): Promise<Wanted[]> {
    const known = this.required.get(branch);
    if (known) return known;
    const query = { ...this.where, branch };
    const rules = await this.api
      .paginate("GET /repos/{owner}/{repo}/rules/branches/{branch}", { ...query, ...PAGE })
      .catch(unless(403, 404));
    const reply = await this.api
      .request("GET /repos/{owner}/{repo}/branches/{branch}", query)
      .catch(unless(404));
    const protection = reply?.data.protection?.required_status_checks;
    const required = [
      ...(rules ?? [])
        .flatMap(
          (rule) => (rule.type === "required_status_checks" && rule.parameters?.required_status_checks) || [],
        )
        .map(({ context, integration_id }) => ({ name: context, appId: integration_id })),
      ...(protection?.checks ?? []).map(({ context, app_id }) => ({ name: context, appId: app_id })),
      ...(protection?.checks?.length ? [] : (protection?.contexts ?? [])).map((name) => ({ name })),
    ];
    this.required.set(branch, required);
    return required;
  }

  async read(ref: string, wanted: Wanted[]): Promise<CommitChecks> {
    const checkRuns = await this.listCheckRuns(ref);
    const hasJobs = checkRuns?.some(({ app }) => app?.slug === ACTIONS_APP) ?? true;
    const query = { ...this.where, ...PAGE, head_sha: ref };
    const runs = hasJobs ? await this.api.paginate("GET /repos/{owner}/{repo}/actions/runs", query) : [];
    const checks = [
      ...fromCheckRuns(checkRuns ?? (await this.listJobs(runs)), runs),
      ...fromStatuses(await this.listStatuses(ref)),
    ];
    for (const check of checks) {
      if (wanted.length === 0) this.uncounted.add(check.name);
      if (wanted.some((each) => isWanted(each, check)) && (await this.hasTimedOut(check)))
        check.conclusion = "timed_out";
    }
    return { checks, runs };
  }

  listWarnings(): string[] {
    const names = [...this.uncounted].slice(0, NAMES_SHOWN).join(", ");
    return [
      names &&
        `The branch requires no check, so none verifies. Name those that do with --check. These ran: ${names}.`,
      this.refused.checkRuns &&
        "GITHUB_TOKEN may not read check runs, so the jobs of GitHub Actions were read in their place. Other apps' check runs were not.",
    ].filter((warning): warning is string => Boolean(warning));
  }

  /** Null for a token that may not read them, as no fine-grained one may in a private repository. */
  private async listCheckRuns(ref: string): Promise<CheckRun[] | null> {
    if (this.refused.checkRuns) return null;
    const query = { ...this.where, ...PAGE, ref, filter: "all" } as const;
    const found = await this.api
      .paginate("GET /repos/{owner}/{repo}/commits/{ref}/check-runs", query)
      .catch(unless(403));
    this.refused.checkRuns = !found;
    return found;
  }

  /** A job is a check run, with the same id. */
  private async listJobs(runs: WorkflowRun[]): Promise<CheckRun[]> {
    const checkRuns: CheckRun[] = [];
    for (const { id: run_id, check_suite_id } of runs) {
      const query = { ...this.where, ...PAGE, run_id, filter: "all" } as const;
      const about = {
        app: { slug: ACTIONS_APP },
        check_suite: check_suite_id ? { id: check_suite_id } : null,
      };
      for (const job of await this.api.paginate(
        "GET /repos/{owner}/{repo}/actions/runs/{run_id}/jobs",
        query,
      ))
        checkRuns.push({ ...job, ...about });
    }
    return checkRuns;
  }

  private async listStatuses(ref: string): Promise<Status[]> {
    if (this.refused.statuses) return [];
    const found = await this.api
      .paginate("GET /repos/{owner}/{repo}/commits/{ref}/statuses", { ...this.where, ...PAGE, ref })
      .catch(unless(403));
    this.refused.statuses = !found;
    if (!found) this.notes.add("GITHUB_TOKEN may not read commit statuses, so none was read.");
    return found ?? [];
  }

  /** Actions calls a job that ran out of time cancelled, and tells why only in an annotation. */
  private async hasTimedOut({ id, conclusion, workflow }: Check): Promise<boolean> {
    if (conclusion !== "cancelled" || !workflow || this.refused.checkRuns) return false;
    const query = { ...this.where, ...PAGE, check_run_id: id };
    const annotations = await this.api
      .paginate("GET /repos/{owner}/{repo}/check-runs/{check_run_id}/annotations", query)
      .catch(unless(404));
    return annotations?.some(({ message }) => TIMED_OUT.test(message ?? "")) ?? false;
  }
}
