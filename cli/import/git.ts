import { existsSync } from "node:fs";
import { join } from "node:path";
import { defaultBranch, findBranchTip } from "@/cli/agent/checkout";
import { badUsage } from "@/cli/failure";
import { requireCheckout, requireProject } from "@/cli/options";
import type { Client } from "@/client";
import { REQUEST_RECORDS_MAX } from "@/server/contract/limits";
import { plural } from "@/server/contract/wording";
import { readJson } from "@/server/integrations/formats/json";
import type { LookUp } from "@/server/integrations/git/branch";
import { readBranch } from "@/server/integrations/git/branch";
import { gitOrNull } from "@/server/integrations/git/git";
import type { Owner } from "@/server/integrations/git/history";
import { findAgent } from "@/server/integrations/git/history";
import { listChanges, listCommits } from "@/server/integrations/git/log";
import { AGENTS_FILE, markedAgent, OwnAgents } from "@/server/integrations/git/markers";
import { loadFile } from "./files";
import type { Imported, ImportFormat } from "./format";

/** Only on request: a repository's folder may be named for the reports in it. */
export const git: ImportFormat = {
  async read({ paths, options, client, ...request }): Promise<Imported> {
    const [path = "", other] = paths;
    if (other) throw badUsage("Import one repository at a time.");
    const checkout = await requireCheckout(path);
    const { root } = checkout;
    const project = requireProject(request.project ?? checkout.project ?? undefined);
    const resource = options.resource ?? checkout.resource;
    const branch = options.branch ?? (await defaultBranch(root));
    const tip = await findBranchTip(root, branch);
    if (!tip && options.branch) throw badUsage(`${root} has no branch ${branch}.`);

    const changes = tip ? await listChanges(root, tip) : [];
    const agents = await ownAgents(root);
    const lookUp: LookUp = (keys) => lookUpOwners(client, project, keys);
    const { records, notes } = await readBranch(root, changes, lookUp, {
      project,
      resource,
      agents,
      now: Date.now() * 1000,
    });
    if ((await gitOrNull(root, "rev-parse", "--is-shallow-repository")) === "true") {
      notes.push("The clone is shallow, so older commits were not read. `git fetch --unshallow` gets them.");
    }
    const commits = changes.flatMap(listCommits);
    const marked = commits.filter((commit) => markedAgent(commit, agents)).length;
    const made = changes.filter((change) => findAgent(change, agents)).length;
    const reverts = records.filter(
      (record) => record.type === "judgement" && record.verdict === "rolled_back",
    ).length;
    const summary = `Read ${plural(commits.length, "commit")} on ${branch}: ${marked} by agents${made === marked ? "" : `, in ${plural(made, "change")}`}, with ${plural(reverts, "rollback")}.`;
    return { records, notes, source: `git:${resource}`, summary: async () => [summary] };
  },
};

export async function ownAgents(root: string): Promise<OwnAgents> {
  const path = join(root, AGENTS_FILE);
  return existsSync(path) ? readJson(OwnAgents, { ...(await loadFile(path)), path: AGENTS_FILE }) : {};
}

/** By commit, the attempt that the workbench knows to have made it. */
export async function lookUpOwners(
  client: Client | undefined,
  project: string,
  all: string[],
): Promise<Map<string, Owner>> {
  const found = new Map<string, Owner>();
  for (let start = 0; client && start < all.length; start += REQUEST_RECORDS_MAX) {
    const { items } = await client.lookUpCommits({
      project,
      commits: all.slice(start, start + REQUEST_RECORDS_MAX),
    });
    for (const { commit, ...named } of items) found.set(commit, named);
  }
  return found;
}
