// What the agent and the person are told of a check, and when the agent is let go.

import type { Conversation } from "@/cli/agent/conversation";
import { hashed } from "@/cli/agent/state";
import type { CheckVerdict } from "@/server/contract/verdicts";
import { plural } from "@/server/contract/wording";

/**
 * `gist` is the same for two checks that found the same. `late` means that it is still running, and `held_out` that
 * nothing broke but tests which the agent must not learn to pass.
 */
export type Outcome = {
  verdict: CheckVerdict | "late" | "held_out";
  summary: string;
  report: string[];
  gist?: string;
};

/** `mends` says that the agent is sent back to mend something, and not only told. `told` is to be remembered. */
export type Feedback = { sendBack?: string; mends?: boolean; notices: string[]; told: string[] };

const SENT_BACK_MAX = 3;
// Codex puts a longer reason in a file, which the model may never open.
const REPORT_LENGTH_MAX = 6_000;

const MEND =
  "Mend the code so that these pass. If you committed the break, commit the fix too. If a test's expectation is meant to change, say so in your reply.";
// It must gain nothing by arguing, or by hiding the edit.
const FOR_REVIEW =
  "This is no fault, and it needs no further change: a person will review it. Do not edit anything for the verdict's sake. Say in your reply which tests changed, and why.";
const LATE =
  "The check takes longer than the hook may wait, and goes on in the background. Until it ends, this work is not verified.";

export function decideFeedback(
  outcomes: Outcome[],
  { sentBack, told, knowsOfReview }: Pick<Conversation, "sentBack" | "told" | "knowsOfReview">,
): Feedback {
  const digest = ({ gist, summary }: Outcome): string => hashed(gist ?? summary);
  const fresh = outcomes.filter((outcome) => !told.includes(digest(outcome)));
  const [broken, changed] = ["broken", "needs_review"].map((wanted) =>
    fresh.filter(({ verdict }) => verdict === wanted),
  ) as [Outcome[], Outcome[]];

  if (broken.length > 0 && sentBack.forPrompt < SENT_BACK_MAX) {
    const notice = `${summarize(broken)} The agent is sent back (${sentBack.forPrompt + 1} of ${SENT_BACK_MAX}).`;
    return { sendBack: write(broken, MEND), mends: true, notices: [notice], told };
  }
  if (broken.length === 0 && changed.length > 0 && !knowsOfReview)
    return { sendBack: write(changed, FOR_REVIEW), notices: [summarize(changed)], told: changed.map(digest) };

  const notices = outcomes.flatMap((outcome) => {
    const { verdict, summary, report } = outcome;
    if (verdict === "late") return LATE;
    if (verdict === "broken" && fresh.includes(outcome))
      return `${summary} The agent was sent back ${plural(SENT_BACK_MAX, "time")}, and is let go.`;
    // What keeps the tests from running stays so from turn to turn.
    if (verdict === "unknown")
      return fresh.includes(outcome) ? [summary, ...report.slice(0, 1)].join(" ") : [];
    return summary;
  });
  return { notices, told: outcomes.length > 0 ? outcomes.map(digest) : told };
}

function summarize(outcomes: Outcome[]): string {
  return outcomes.map(({ summary }) => summary).join(" ");
}

function write(outcomes: Outcome[], advice: string): string {
  const report = outcomes.flatMap(({ summary, report }) => [summary, ...report]).join("\n");
  const shown = report.length > REPORT_LENGTH_MAX ? `${report.slice(0, REPORT_LENGTH_MAX)}…` : report;
  return `Your change was checked by running the tests.\n${shown}\n${advice}`;
}
