// The overview in words, so that its page and the weekly report say the same.

import { distinct } from "@/server/lib/collections";
import { micros } from "@/server/lib/time";
import { shortDate, spanWords } from "@/server/lib/zone";
import type { OverviewReply, Part, SetUp } from "./replies/overview";
import {
  cohortName,
  costWords,
  formatCount,
  LEVEL_MEANINGS,
  line,
  plural,
  rateWords,
  type Share,
} from "./wording";

export type Answer = { question: string; headline: string; detail: string; asides?: string[] };

export function answerQuestions(
  overview: OverviewReply,
): Record<"well" | "cost" | "eyes" | "loosen", Answer> {
  return {
    well: { question: "Which set-up is doing well?", ...whoDoesWell(overview) },
    cost: { question: "What did it cost?", ...whatItCost(overview) },
    eyes: { question: "What needs my eyes?", ...whatWaits(overview) },
    loosen: { question: "Can I loosen approvals?", ...whoHasEarned(overview) },
  };
}

type Said = Omit<Answer, "question">;

function whoDoesWell({ setUps, total }: OverviewReply): Said {
  const rated = setUps.filter(({ passed, failed, minDecided }) => passed + failed >= minDecided);
  const best = rated.find(({ revoked }) => !revoked);
  const those = (label: string, holds: (setUp: SetUp) => boolean): string[] => {
    const names = setUps.filter(holds).map(({ cohort }) => cohortName(cohort));
    return names.length > 0 ? [`${label}: ${names.join(", ")}.`] : [];
  };
  const asides = [
    ...those("Getting worse", ({ trend }) => trend.direction === "worse"),
    ...those("Revoked", ({ revoked }) => revoked),
  ];
  if (!best) {
    const why =
      total.changes === 0
        ? "No agent made a change in this period."
        : "No working set-up has enough verified changes in this period for a rate.";
    return { headline: "Too early to tell", detail: why, asides };
  }
  const among = countOthers({ setUps, total }) > 0 ? "busy" : "working";
  const { count, rest } = rateWords(shareOf(best), best.minDecided);
  return {
    headline: cohortName(best.cohort),
    detail: `${count} changes passed verification${rest}, the surest record of the ${among} set-ups.`,
    asides,
  };
}

function whatItCost({ total: { cost, changes } }: OverviewReply): Said {
  if (cost.usd === null) {
    const detail =
      changes === 0
        ? "There was no change to pay for."
        : `None of the ${plural(changes, "change")} came with its cost.`;
    return { headline: changes === 0 ? "Nothing recorded" : "Not reported", detail };
  }
  if (cost.unknown === 0)
    return { headline: costWords(cost.usd), detail: `For ${plural(changes, "change")}, failures included.` };
  return {
    headline: `At least ${costWords(cost.usd)}`,
    detail: `For ${partWords({ count: cost.known, of: changes })} changes. The cost of the other ${formatCount(cost.unknown)} is unknown.`,
  };
}

function whatWaits({ waiting: { count, critical, oldest, items }, snapshot }: OverviewReply): Said {
  if (!oldest) {
    const detail = snapshot.partial
      ? "In the part that could be read."
      : "No decision, review or finding is open.";
    return { headline: "Nothing waits", detail };
  }
  return {
    headline: `${plural(count, "item")}${critical > 0 ? `, ${critical} critical` : ""}`,
    detail: `Most urgent: ${items[0]?.title.replace(/\.$/, "")}.`,
    asides: [`The longest that any has waited is ${waitWords(oldest, snapshot.asOf)}.`],
  };
}

function whoHasEarned({ setUps, waiting: { approvals, items } }: OverviewReply): Said {
  if (approvals === 0)
    return { headline: "Not yet", detail: "No set-up has earned a level that waits for approval." };
  const named = items.filter(({ status }) => status === "approval").map(({ title }) => title);
  const more = approvals > named.length ? `, and ${approvals - named.length} more` : "";
  const asides = distinct(setUps.flatMap(({ proposed }) => proposed ?? [])).map(
    (level) => `Level ${level} may ${LEVEL_MEANINGS[level]}.`,
  );
  return {
    headline: `Yes, for ${plural(approvals, "set-up")}`,
    detail: `${named.join("; ")}${more}.`,
    asides,
  };
}

/** The changes of the set-ups that are not listed. */
export function countOthers({ setUps, total }: Pick<OverviewReply, "setUps" | "total">): number {
  return setUps.reduce((left, { changes }) => left - changes, total.changes);
}

export function periodWords({ since, until }: { since: string; until: string }, zone: string): string {
  const [first, last] = [shortDate(since, zone), shortDate(until, zone)];
  return first === last ? first : `${first} to ${last}`;
}

export function waitWords(since: string, asOf: string): string {
  return spanWords(micros(asOf) - micros(since));
}

export function partWords({ count, of }: Part): string {
  return `${formatCount(count)} of ${formatCount(of)}`;
}

export function shareOf({ passed, failed, changes, interval }: SetUp): Share {
  return { passed, failed, included: changes, interval };
}

export function trendWords({ trend: { direction, reason, earlier, later } }: SetUp): Said {
  const unclear = reason.code === "too_few_to_compare" ? "Too few to tell" : "No clear change";
  const [before, after] = [earlier, later].map((part) => (part.of > 0 ? partWords(part) : "none"));
  return {
    headline: direction === "better" ? "Better" : direction === "worse" ? "Worse" : unclear,
    detail: `${before}, then ${after}`,
  };
}

export function perPassWords({ cost: { usd, unknown, passes, perPassedUsd } }: SetUp): Said {
  if (usd === null) return { headline: "Not reported", detail: "" };
  return {
    headline: perPassedUsd === null ? "No pass" : costWords(perPassedUsd),
    detail: line(
      `${costWords(usd)} for ${plural(passes, "pass", "passes")}`,
      unknown > 0 && `${unknown} unknown`,
    ),
  };
}
