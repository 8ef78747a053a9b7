import { sql } from "drizzle-orm";
import { proposalItem, proposalsWhere } from "@/server/reporting/missions/proposals";
import type { Snapshot } from "@/server/reporting/snapshot";
import type { AttentionRow } from "./row";
import { toRow } from "./row";

export async function proposalRows(snapshot: Snapshot, projects: string[]): Promise<AttentionRow[]> {
  const pending = await proposalsWhere(
    snapshot,
    projects,
    sql`state = 'pending' and suggestion->>'quiet' = 'false'`,
  );
  return pending.map((proposal) => {
    const { id, project, revision, reasons, evidence, title, missions, feedback, proposedAt } =
      proposalItem(proposal);
    const from = missions.length > 1 ? `${missions.length} missions` : missions.join();
    return toRow({
      item: {
        id,
        project,
        revision,
        reasons,
        evidence,
        section: "decision",
        severity: "low",
        status: "proposal",
        title,
        detail: `${feedback ? "Feedback" : "A proposal"} from ${from}`,
        subject: { kind: "proposal", id },
        finding: null,
        resource: null,
        since: proposedAt,
      },
      traits: {
        mission: missions,
        state: "decision",
        severity: "low",
        time: proposal.proposedAt,
        text: [id, title, ...missions],
      },
    });
  });
}
