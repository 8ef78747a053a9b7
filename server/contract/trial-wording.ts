// A trial and a change of policy in words, for the command and the page alike.

import type { Move, TrialReply, TriedCohort } from "./replies/policies";
import { cohortName, formatCount, line, plural } from "./wording";

export const APPROVAL_KINDS = {
  promotions: "Promotions that waited for an operator",
  changes: "Changes made at level 1, approved edit by edit",
  requests: "Requests to push or more, passed to a person",
} as const;

/** What the trial found, a sentence each for levels, approvals and failures. */
export function summarizeTrial({ cohorts, approvals: { saved }, failures }: TrialReply): string[] {
  const now = cohorts.filter(({ actual, tried }) => actual.level !== tried.level).length;
  const earlier = cohorts.filter(({ differences }) => differences.length > 0).length - now;
  const others =
    earlier > 0 ? ` ${formatCount(earlier)}${now > 0 ? " more" : ""} would have differed for a time.` : "";
  return [
    `${now === 0 ? "None" : formatCount(now)} of ${plural(cohorts.length, "set-up")} would be at another level now.${others}`,
    saved === 0
      ? "It would have saved no approval."
      : `It would have ${saved > 0 ? `saved ${plural(saved, "approval")}` : `needed ${plural(-saved, "more approval")}`}.`,
    `${failures.tried === 0 ? "No failed change" : plural(failures.tried, "failed change")} would have been made at level 3 or above, where work is pushed; ${failures.actual === 0 ? "none" : formatCount(failures.actual)} really ${failures.actual > 1 ? "were" : "was"}.`,
  ];
}

export function setUpName({ cohort }: Pick<Move, "cohort">): string {
  return line(cohortName(cohort), cohort.resource);
}

export function earnedWords({ level, proposed, revoked }: TriedCohort["actual"]): string {
  return revoked ? "Revoked" : `Level ${level}${proposed ? `, and ${proposed} awaits approval` : ""}`;
}

export function moveWords({ from, to }: Move): string {
  return from.ceiling === to.ceiling
    ? `stays at level ${to.ceiling}, and its earned level goes from ${from.earned} to ${to.earned}`
    : `from level ${from.ceiling} to ${to.ceiling}`;
}

export function differenceWords(
  { since, until, actual, tried }: TriedCohort["differences"][number],
  spell: (time: string) => string,
): string {
  return `Level ${tried} and not ${actual}, ${until ? `from ${spell(since)} to ${spell(until)}` : `since ${spell(since)}`}`;
}
