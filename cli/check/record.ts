import { randomUUID } from "node:crypto";
import { changeFields } from "@/cli/agent/changes";
import type { Checkout } from "@/cli/agent/checkout";
import { currentBranch } from "@/cli/agent/checkout";
import type { AttemptInput, CohortOptions } from "@/cli/agent/cohort";
import { buildCohort } from "@/cli/agent/cohort";
import { badUsage } from "@/cli/failure";
import { lookUpOwners, ownAgents } from "@/cli/import/git";
import type { ProjectOption } from "@/cli/options";
import { findProject, requireProject } from "@/cli/options";
import { connect } from "@/cli/settings";
import type { Examined, Range } from "@/server/check/check";
import { describeCheck, toVerification } from "@/server/check/record";
import { ids } from "@/server/contract/ids";
import { LIST_LENGTH_MAX } from "@/server/contract/limits";
import { sameAgent } from "@/server/contract/spellings";
import { shortCommit } from "@/server/contract/wording";
import { Notes } from "@/server/integrations/formats/reading";
import type { Owner } from "@/server/integrations/git/history";
import { findAgent, isCredible } from "@/server/integrations/git/history";
import { readLog } from "@/server/integrations/git/log";
import { findOrigins } from "@/server/integrations/git/origins";
import { patchKey } from "@/server/lib/commits";

export type RecordOptions = ProjectOption & CohortOptions & { workItem?: string };

/** Sends a check to the workbench, and gives the address of its page. */
export type Recorder = (examined: Examined) => Promise<string>;

/** Finds out first whose work the change is, so that a check which cannot be recorded is not run. */
export async function prepareRecord(
  checkout: Checkout,
  range: Range,
  options: RecordOptions,
): Promise<Recorder> {
  const { root } = checkout;
  const project = requireProject(await findProject(options));
  const client = connect();
  const commits = await readLog(root, `--max-count=${LIST_LENGTH_MAX}`, range.head, `^${range.base}`);
  const [newest, ...behind] = commits;
  const marked = newest && findAgent({ ...newest, behind }, await ownAgents(root));
  const agent = options.agent ?? marked?.agent;
  const owners = await lookUpOwners(
    client,
    project,
    commits.map(({ hash }) => hash),
  );
  const fits = (owner: Owner | undefined): Owner | undefined =>
    owner && isCredible(owner, agent) && (!options.agent || sameAgent(owner.agent, options.agent))
      ? owner
      : undefined;
  const known = range.isDirty ? undefined : fits(owners.get(range.head));
  if (!known && !agent)
    throw badUsage(
      "The change bears no agent's trailer, and no attempt is known for it. Name its agent with --agent.",
    );

  return async (examined) => {
    const described = await describeCheck(examined);
    const { patches } = described.check;
    const [rewritten] = known
      ? []
      : (await lookUpOwners(client, project, (patches ?? []).map(patchKey))).values();
    const owner = known ?? fits(rewritten);
    const made = commits
      .map(({ hash }) => hash)
      .filter((hash) => !owners.has(hash))
      .reverse();
    const attempt: AttemptInput = {
      type: "attempt",
      project,
      id: `check-${randomUUID()}`,
      occurredAt: new Date().toISOString(),
      cohort: buildCohort(
        options,
        { agent: agent ?? "", model: sameAgent(marked?.agent, agent) ? marked?.model : null },
        checkout,
      ),
      // A later push is a further try at the same work, so checking until it is green earns nothing.
      workItem:
        options.workItem ??
        new Notes().name(
          `${(await currentBranch(root)) ?? commits.at(-1)?.hash} from ${shortCommit(range.base)}`,
          "a name",
        ),
      result: "completed",
      ...(await changeFields(root, {
        commits: made,
        files: (await examined.diff.listChanges()).map(({ file }) => file),
      })),
    };
    const place = {
      project,
      attempt: owner?.attempt ?? attempt.id,
      agent: owner?.agent ?? agent,
      round: (owner?.round ?? 0) + 1,
      confirms: commits.length > 0,
    };
    await client.sendEvidence([
      ...(owner ? [] : [attempt]),
      toVerification(described, place, await findOrigins(root, commits, !range.isDirty)),
    ]);
    return `${client.url}/verification/${ids.attempt(project, place.attempt)}`;
  };
}
