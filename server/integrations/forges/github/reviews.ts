import { markedAgent, type OwnAgents } from "@/server/integrations/git/markers";
import type { Pull, Review } from "./types";

/** A reviewer's word on one commit. */
export type Approval = { verdict: "approved" | "approval_withdrawn"; by: string; commit: string; at: string };

/** Those of people other than the author. Whether they may write is for the caller to ask. */
export function listApprovals(pull: Pull, reviews: Review[], agents: OwnAgents): Approval[] {
  const approvals: Approval[] = [];
  for (const { user, state, commit_id: commit, submitted_at: at } of reviews) {
    if (!user || !commit || !at || user.login === pull.user?.login) continue;
    const by = user.login;
    if (user.type === "Bot" || markedAgent({ author: by, message: "" }, agents)) continue;
    const hadApproved = approvals.some((each) => each.by === by && each.commit === commit);
    if (state === "APPROVED") approvals.push({ verdict: "approved", by, commit, at });
    // A dismissal changes the review itself, which an earlier sync may have read as an approval.
    else if (state === "DISMISSED" || (state === "CHANGES_REQUESTED" && hadApproved))
      approvals.push({ verdict: "approval_withdrawn", by, commit, at });
  }
  return approvals;
}

/** Those whose last word before the merge was an approval. */
export function nameApprovers(reviews: Review[], mergedAt: string): string {
  const words = reviews.filter(
    ({ state, submitted_at }) => state !== "COMMENTED" && submitted_at && submitted_at <= mergedAt,
  );
  const last = new Map(words.map(({ user, state }) => [user?.login, state]));
  return [...last].flatMap(([login, state]) => (login && state === "APPROVED" ? [login] : [])).join(", ");
}
