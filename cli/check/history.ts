import { join } from "node:path";
import type { Checkout } from "@/cli/agent/checkout";
import { defaultBranch, findBranchTip } from "@/cli/agent/checkout";
import { readState, writeState } from "@/cli/agent/state";
import { badUsage } from "@/cli/failure";
import { lookUpOwners, ownAgents } from "@/cli/import/git";
import { sendReading } from "@/cli/import/send";
import type { JsonOption } from "@/cli/options";
import { findProject, requireProject } from "@/cli/options";
import { printResult, warn } from "@/cli/output";
import { connect } from "@/cli/settings";
import { checkCommits, findOriginsBetween, hadGoal } from "@/server/check/commits";
import type { GoalChoice } from "@/server/check/goals";
import type { Described } from "@/server/check/record";
import { toVerification } from "@/server/check/record";
import { digest } from "@/server/contract/ids";
import { nameModel } from "@/server/contract/spellings";
import type { CheckVerdict } from "@/server/contract/verdicts";
import { VERDICT_STATES } from "@/server/contract/verdicts";
import { cohortName, shortCommit, words } from "@/server/contract/wording";
import { listStretches, readBranch } from "@/server/integrations/git/branch";
import { resolveCommit } from "@/server/integrations/git/git";
import { chooseTitle, findAgent } from "@/server/integrations/git/history";
import { listChanges } from "@/server/integrations/git/log";
import { groupBy, sortBy } from "@/server/lib/collections";
import { goalsOnDisk } from "@/server/runner/repository";
import type { RecordOptions } from "./record";
import { withScratch } from "./scratch";

export type HistoryOptions = RecordOptions &
  JsonOption & { history: number; head?: string; record?: boolean; cache: boolean };

type Row = {
  commit: string;
  agent: string | null;
  model: string | null;
  verdict: CheckVerdict;
  title: string;
  summary: string;
};

// Raise it when a check comes to say something else of the same change.
const SAVED_FORMAT = 1;

/** Checks a branch's latest changes, the newest first. Each result is kept, so a second start goes on where the first stopped. */
export async function checkHistory(
  checkout: Checkout,
  choice: GoalChoice,
  options: HistoryOptions,
): Promise<void> {
  const { root } = checkout;
  const branch = options.head ?? (await defaultBranch(root));
  const tip = options.head ? await resolveCommit(root, branch) : await findBranchTip(root, branch);
  if (!tip) throw badUsage(`There is no commit on ${branch}, so there is no history to check.`);
  const changes = await listChanges(root, tip, options.history);
  const agents = await ownAgents(root);
  const goals = { ...choice, fallback: await goalsOnDisk(root) };
  const recording = options.record ? await importBranch(checkout, tip, options) : null;

  const rows = await withScratch(checkout, async (scratch) => {
    const folder = join(scratch.options.folder, "history");
    const checkOnce = async (base: string | undefined, head: string): Promise<Described> => {
      const path = join(folder, `${digest([SAVED_FORMAT, base ?? null, head, JSON.stringify(goals)])}.json`);
      const saved = options.cache ? readState<Described>(path) : undefined;
      const described =
        saved ??
        (await checkCommits(scratch, base, head, {
          ...goals,
          useCache: options.cache,
          onProgress: () => {},
        }));
      // What could not be set up is tried again, since the machine may have been mended.
      if (!saved && described.check.verdict !== "unknown") writeState(path, described);
      return described;
    };
    const done: Row[] = [];
    for (const change of changes.toReversed()) {
      const { verdict, summary } = (await checkOnce(change.parent, change.hash)).check;
      const marked = findAgent(change, agents);
      const agent = marked?.agent ?? recording?.findAgent(change.hash) ?? null;
      const row = {
        commit: change.hash,
        agent,
        model: marked?.model ? nameModel(marked.model) : null,
        verdict,
        title: chooseTitle(change),
        summary,
      };
      done.push(row);
      warn(
        `${String(done.length).padStart(String(changes.length).length)}/${changes.length}  ${describeRow(row)}`,
      );
      await recording?.record(change.hash, checkOnce);
    }
    return done;
  });
  printResult(
    options,
    { branch, changes: rows },
    "",
    ...tabulate(rows),
    ...listDoubts(rows),
    ...(recording ? ["", recording.url] : []),
  );
}

type Recording = {
  url: string;
  findAgent(commit: string): string | null | undefined;
  record(head: string, check: (base: string | undefined, head: string) => Promise<Described>): Promise<void>;
};

/** Brings the branch's attempts in first, since a check is recorded as the verification of one. */
async function importBranch(
  { root, resource }: Checkout,
  tip: string,
  options: HistoryOptions,
): Promise<Recording> {
  const project = requireProject(await findProject(options));
  const client = connect();
  const [changes, agents] = [await listChanges(root, tip), await ownAgents(root)];
  const context = { project, resource: options.resource ?? resource, agents, now: Date.now() * 1000 };
  const history = await readBranch(root, changes, (keys) => lookUpOwners(client, project, keys), context);
  await sendReading(client, history, `the history of ${context.resource}`);
  const stretches = new Map(
    listStretches(changes, history, agents).map((stretch) => [stretch.head, stretch]),
  );
  return {
    url: `${client.url}/verification?project=${project}`,
    findAgent: (commit) => history.makers.get(commit)?.agent,
    async record(head, check): Promise<void> {
      const stretch = stretches.get(head);
      const { attempt = "", agent, round = 0, verdict } = stretch?.owner ?? {};
      if (!stretch || (round > 0 && verdict !== "unknown")) return;
      const described = await check(stretch.base, head);
      if (!hadGoal(described) || described.check.verdict === verdict) return;
      const place = { project, attempt, agent, round: round + 1, history: true, confirms: true };
      await client.sendEvidence([
        toVerification(described, place, await findOriginsBetween(root, stretch.base, head)),
      ]);
    },
  };
}

function describeRow({ commit, verdict, agent, title }: Row): string {
  return `${shortCommit(commit)}  ${words(verdict).padEnd("needs review".length)}  ${agent ? `${agent}: ` : ""}${title.slice(0, 72)}`;
}

/** People's changes come last, as the baseline. */
function tabulate(rows: Row[]): string[] {
  const columns = ["proven", "unbroken", "needs_review", "broken", "unknown", "empty"].filter((verdict) =>
    rows.some((row) => row.verdict === verdict),
  );
  const groups = groupBy(rows, ({ agent, model }) => (agent ? cohortName({ agent, model }) : "People"));
  const lines = sortBy([...groups], ([name, own]) => [Number(name === "People"), -own.length]).map(
    ([name, own]) => [
      name,
      own.length,
      ...columns.map((column) => own.filter(({ verdict }) => verdict === column).length),
    ],
  );
  const headings = ["changes", ...columns.map(words)];
  const width = Math.max(...[...groups.keys()].map(({ length }) => length));
  return [["", ...headings], ...lines].map(([name, ...cells]) =>
    [
      String(name).padEnd(width),
      ...cells.map((cell, at) => String(cell).padStart(headings[at]?.length ?? 0)),
    ].join("  "),
  );
}

function listDoubts(rows: Row[]): string[] {
  const doubts = rows.filter(({ verdict }) => VERDICT_STATES[verdict] !== "passed" && verdict !== "empty");
  if (doubts.length === 0) return [];
  const [{ commit } = { commit: "" }] = doubts;
  return [
    "",
    ...doubts.flatMap((row) => [describeRow(row), `         ${row.summary}`]),
    "",
    `To see one in full: ewb check --base ${shortCommit(commit)}^ --head ${shortCommit(commit)}`,
  ];
}
