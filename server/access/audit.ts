import type { Commit } from "@/server/ledger/commit";
import { mask } from "@/server/lib/mask";
import { type Caller, senderIn } from "./caller";

/** Records a change of access in each ledger that it concerns. The summary must name no other project. */
export async function auditAccess(
  commit: Commit,
  caller: Caller,
  ledgers: string[],
  subject: string,
  summary: string,
): Promise<void> {
  for (const project of ledgers) {
    const body = { summary: mask(summary) };
    await commit.append(project, senderIn(caller, project), [{ type: "access.changed", subject, body }]);
  }
}
