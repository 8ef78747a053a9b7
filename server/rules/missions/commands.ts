import type { Proposal } from "@/db/schema/missions";
import type { RequestOf } from "@/server/contract/requests/action";
import { type Effect, refuse } from "@/server/rules/effect";

/** Records the decision, and nothing more: applying a proposal is the team's work. */
export function decideProposal(
  proposal: Proposal,
  { action, reason }: RequestOf<"proposal.accept" | "proposal.decline">,
): Effect {
  if (proposal.state !== "pending")
    return refuse(proposal.decision ? "proposal_decided" : "proposal_withdrawn");
  const state = action === "proposal.accept" ? "accepted" : "declined";
  return [
    {
      type: "proposal.decided",
      subject: proposal.id,
      body: { state, title: proposal.suggestion.title, reason: reason || null },
    },
  ];
}
