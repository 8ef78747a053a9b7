// Runs the stages on a project, in a commit or in the plan of one.

import type { ProjectPolicy } from "@/db/schema/autonomy";
import type { Sender } from "@/server/contract/access";
import type { Policy } from "@/server/contract/policy";
import { Problem } from "@/server/contract/problem";
import { type Draft, WORKBENCH } from "@/server/rules/entry";
import { loadPolicy } from "@/server/rules/policy/policy";
import { STAGES } from "@/server/rules/stages";
import { type Step, type Sweep, step } from "@/server/rules/step";
import { RULES, withNewFields } from "@/server/rules/versions";
import type { Commit } from "./commit";

/** Appends entries, and every decision that follows. It is one commit, so no snapshot holds a critical failure without its revoke. */
export async function settle(
  commit: Commit,
  project: string,
  sender: Sender,
  drafts: Draft[],
  sweep?: Sweep,
): Promise<Step> {
  refuseOldRules(await loadPolicy(commit.store(project)));
  return runStages(commit, project, sender, drafts, sweep);
}

/** The same, whichever rules the project follows. */
export async function runStages(
  commit: Commit,
  project: string,
  sender: Sender,
  drafts: Draft[],
  sweep?: Sweep,
): Promise<Step> {
  const context = { store: commit.store(project), rules: RULES, now: commit.watermark, sweep };
  const signed = drafts.map((draft) => (draft.sender ? draft : { ...draft, sender }));
  return step(STAGES, context, await context.store.append(signed, context.now));
}

/** Records that today's rules apply from here on, with the whole policy, and decides every cohort by them. */
export async function adoptRules(commit: Commit, project: string, policy: Policy): Promise<void> {
  await runStages(commit, project, WORKBENCH, [
    {
      type: "rules.adopted",
      subject: project,
      body: { version: RULES.version, policy: withNewFields(policy) },
    },
  ]);
}

/** Nothing is decided from state that has not been brought up to date. */
export function refuseOldRules({ project, rules }: ProjectPolicy): void {
  if (rules === RULES.version) return;
  throw new Problem(
    "database_unavailable",
    `The project ${project} follows version ${rules} of the rules, and this release has version ${RULES.version}. Restart the workbench, which upgrades it or says why it cannot.`,
  );
}
