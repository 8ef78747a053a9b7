import { join } from "node:path";
import { resolveCommit } from "@/server/integrations/git/git";
import type { Checked } from "@/server/runner/verification";
import type { Checkout } from "./checkout";
import type { Committed } from "./proofs";
import { hashed, readState, writeState } from "./state";

type Failures = { commit: Committed["subject"]["commit"]; goals: string[] };

/** The workbench knows only what fails on a goal's own branch. This is what the last agent left failing here. */
export async function failingAtHead(checkout: Checkout): Promise<string[]> {
  const last = readState<Failures>(failuresPath(checkout));
  return last && last.commit === (await resolveCommit(checkout.root, "HEAD")) ? last.goals : [];
}

export function noteFailures(checkout: Checkout, { subject, whole }: Committed, checked: Checked[]): void {
  const goals = checked.flatMap(({ goal, run }) => (run.result === "failed" ? goal.key : []));
  if (whole) writeState(failuresPath(checkout), { commit: subject.commit, goals } satisfies Failures);
}

function failuresPath({ stateFolder, root }: Checkout): string {
  return join(stateFolder, "failures", `${hashed(root)}.json`);
}
