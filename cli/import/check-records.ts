// Records a check that another job made. Nothing of the change is run here, and nothing in the file is trusted.

import { changeFields } from "@/cli/agent/changes";
import { type Checkout, findCheckout } from "@/cli/agent/checkout";
import { type AttemptInput, buildCohort, type CohortOptions } from "@/cli/agent/cohort";
import { withScratch } from "@/cli/check/scratch";
import { isInActions, readEvent } from "@/cli/ci/event";
import { fetchHistory, findMergeBase } from "@/cli/ci/fetch";
import { withoutCommands } from "@/cli/ci/log";
import { badUsage } from "@/cli/failure";
import { unlessUnseen } from "@/cli/known";
import { requireProject } from "@/cli/options";
import type { Client } from "@/client";
import { Diff } from "@/server/check/edits";
import { type Described, describeCheck, describeResult, toVerification } from "@/server/check/record";
import type { CheckResult } from "@/server/check/result";
import { findTestSide } from "@/server/check/test-side";
import { deriveId, digest, ids } from "@/server/contract/ids";
import { LIST_LENGTH_MAX, PAGE_ROWS_MAX } from "@/server/contract/limits";
import { sameAgent } from "@/server/contract/spellings";
import { shortCommit } from "@/server/contract/wording";
import { readJson } from "@/server/integrations/formats/json";
import { Notes, unreadable } from "@/server/integrations/formats/reading";
import { git } from "@/server/integrations/git/git";
import { findAgent, isCredible } from "@/server/integrations/git/history";
import { type LoggedCommit, readLog } from "@/server/integrations/git/log";
import { findOrigins } from "@/server/integrations/git/origins";
import { sameCommit } from "@/server/lib/commits";
import { CheckJson } from "./check-result";
import { loadFile } from "./files";
import type { Imported, ImportRequest } from "./format";
import { lookUpOwners, ownAgents } from "./git";
import { findNamedCommit } from "./revision";

export type CheckImportOptions = CohortOptions & { workItem?: string; comment?: boolean };

type Committed = CheckResult & { head: string };
type Request = ImportRequest<CheckImportOptions> & { project: string };

/** `checkout` is there if it has the change. */
type Change = { result: Committed; checkout: Checkout | null; commits: LoggedCommit[] };

const CAVEAT = "The change's own workflow reported this.";

export async function readChecks(request: ImportRequest<CheckImportOptions>): Promise<Imported> {
  const [path = "", other] = request.paths;
  if (other) throw badUsage("Import one check at a time.");
  const project = requireProject(request.project);
  const change = await loadChange(path, request.options.commit);
  const { result, checkout } = change;
  const { records, attempt } = await toRecords(change, { ...request, project });
  const link =
    attempt && request.client && `${request.client.url}/verification/${ids.attempt(project, attempt)}`;
  return {
    records,
    notes: [],
    warnings: checkout
      ? []
      : [`there is no clone with ${shortCommit(result.head)} here, so its diff is not recorded.`],
    // The same file comes again at another time, and as a later round.
    yields: () => true,
    summary: async () => {
      if (request.options.comment) await (await import("@/cli/ci/comment")).comment(result, link);
      const outcome = link
        ? `Recorded: ${link}`
        : "The change bears no agent's trailer, and no attempt is known for it, so it is not recorded. --agent names its agent.";
      return [withoutCommands(result.summary), outcome];
    },
  };
}

async function loadChange(path: string, given: string | undefined): Promise<Change> {
  const file = await loadFile(path);
  const { head, ...rest } = readJson(CheckJson, file);
  if (!head)
    throw unreadable(file.path, "the check is of uncommitted changes. Check a commit, with --head HEAD.");
  const result = { ...rest, head };
  const tested = findNamedCommit(given);
  // Or one pull request's workflow could pass another's work.
  if (tested && !sameCommit(tested, head))
    throw unreadable(
      file.path,
      `the check is of ${shortCommit(head)}, and this job is about ${shortCommit(tested)}.`,
    );

  const checkout = await findCheckout(".");
  const hasChange = async (root: string): Promise<boolean> =>
    (await findMergeBase(root, head, result.base)) === result.base;
  if (checkout && isInActions() && !(await hasChange(checkout.root)))
    await fetchHistory(checkout.root, [head]);
  if (!checkout || !(await hasChange(checkout.root))) return { result, checkout: null, commits: [] };
  if ((await git(checkout.root, "rev-parse", `${head}^{tree}`)) !== result.tree)
    throw unreadable(file.path, `tree is not that of ${shortCommit(head)}. Check that commit again.`);
  const commits = await readLog(checkout.root, `--max-count=${LIST_LENGTH_MAX}`, head, `^${result.base}`);
  return { result, checkout, commits };
}

async function toRecords(
  change: Change,
  request: Request,
): Promise<Pick<Imported, "records"> & { attempt?: string }> {
  const { result, checkout, commits } = change;
  const { project, options, client } = request;
  const [newest, ...behind] = commits;
  const marked = checkout && newest && findAgent({ ...newest, behind }, await ownAgents(checkout.root));
  const agent = options.agent ?? marked?.agent;
  const owners = await lookUpOwners(client, project, [result.head, ...behind.map(({ hash }) => hash)]);
  const found = owners.get(result.head);
  const owner =
    found && isCredible(found, agent) && sameAgent(options.agent ?? found.agent, found.agent) ? found : null;
  if (!owner && !agent) return { records: [] };

  const { check, payload } = await describe(change);
  const attempt = owner?.attempt ?? `check-${result.head}`;
  const run = readEvent().workflow_run;
  const origins = checkout ? await findOrigins(checkout.root, commits) : { author: null, links: [] };
  if (run?.html_url)
    origins.links.push({ kind: "workflow_run", ref: `${run.id}/${run.run_attempt}`, url: run.html_url });
  const place = {
    project,
    attempt,
    agent: owner?.agent ?? agent,
    round: (owner?.round ?? 0) + 1,
    confirms: true,
  };
  const verification = {
    ...toVerification(
      { check: { ...check, summary: `${check.summary} ${CAVEAT}` }, payload },
      place,
      origins,
    ),
    id: deriveId("check", digest(result), run?.id ?? null, run?.run_attempt ?? null),
  };
  if (owner) return { records: [verification], attempt };

  const made = commits
    .map(({ hash }) => hash)
    .filter((hash) => !owners.has(hash))
    .reverse();
  const workItem = options.workItem ?? nameWork(change);
  const record: AttemptInput = {
    type: "attempt",
    project,
    id: attempt,
    occurredAt: verification.occurredAt,
    cohort: buildCohort(
      options,
      { agent: agent ?? "", model: sameAgent(marked?.agent, agent) ? marked?.model : null },
      await findCheckout("."),
    ),
    workItem,
    try: (await findLastTry(client, project, workItem)) + 1,
    result: "completed",
    ...(checkout &&
      (await changeFields(checkout.root, { commits: made, files: check.files.map(({ path }) => path) }))),
    commit: result.head,
  };
  return { records: [record, verification], attempt };
}

async function describe({ result, checkout }: Change): Promise<Described> {
  if (!checkout) return describeResult(result);
  return withScratch(checkout, (scratch) => {
    const diff = new Diff(scratch, [`${result.base}^{tree}`, result.tree]);
    return describeCheck({ result, diff, isTestSide: findTestSide({}).includes, secrets: [] });
  });
}

/** As `ewb sync github` names it, so that the tries which each of them finds are one outcome. */
function nameWork({ result, commits }: Change): string {
  const { pull_request: pull, workflow_run: run } = readEvent();
  const number =
    pull?.number ?? run?.pull_requests?.find(({ base }) => base?.repo?.id === run.repository?.id)?.number;
  const branch = run && `${run.head_repository?.owner?.login}:${run.head_branch}`;
  const name = number
    ? `${process.env.GITHUB_REPOSITORY}#${number}`
    : (branch ?? commits.at(-1)?.hash ?? result.head);
  return new Notes().name(name, "a name");
}

async function findLastTry(client: Client | undefined, project: string, workItem: string): Promise<number> {
  const page = await unlessUnseen(
    client?.list("verifications", { project, q: workItem, limit: PAGE_ROWS_MAX }),
  );
  return Math.max(
    0,
    ...(page?.items ?? []).map((item) => (item.workItem === workItem ? (item.try ?? 1) : 0)),
  );
}
