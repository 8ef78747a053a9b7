import type { DecisionKind } from "./outcome";
import type { Dimensions } from "./records/attempt";

export function plural(count: number, noun: string, many = `${noun}s`): string {
  return `${formatCount(count)} ${count === 1 ? noun : many}`;
}

export function cohortName({ agent, model }: Pick<Dimensions, "agent" | "model">): string {
  return `${agent} · ${model ?? "model unknown"}`;
}

export function shortCommit(commit: string): string {
  return /^[0-9a-f]{12,}$/.test(commit) ? commit.slice(0, 7) : commit;
}

/** A sender's id for an attempt or a piece of work, without forty digits of a commit. */
export function shortKey(key: string): string {
  return key.replace(/^git:/, "commit ").replace(/\b[0-9a-f]{40,64}\b/g, shortCommit);
}

/** Inside a sentence: by its title, which for a commit is its subject, or else by its id. */
export function attemptName(key: string, title: string | null | undefined): string {
  return title ? `“${title}”` : shortKey(key);
}

export function goalName(title: string): string {
  return `The goal “${title}”`;
}

/** Rounds towards the middle, so that only all is 100% and only none is 0%. */
export function percent(share: number): string {
  const whole = Math.round(share * 100);
  return `${share > 0 && share < 1 ? Math.min(99, Math.max(1, whole)) : whole}%`;
}

export type Share = { passed: number; failed: number; included: number; interval: [number, number] | null };

/** Unknown is never written as 0%, and a handful of outcomes is never written as a percentage. */
export function rateWords(
  { passed, failed, included, interval }: Share,
  minDecided: number,
): { count: string; rest: string; measured: boolean } {
  if (included === 0) return { count: "Not measured", rest: "", measured: false };
  if (passed + failed === 0)
    return { count: "None verified", rest: ` of ${plural(included, "outcome")}`, measured: false };
  const count = `${formatCount(passed)} of ${formatCount(included)}`;
  if (passed + failed < minDecided || !interval) return { count, rest: ", too few to rate", measured: false };
  const [low, high] = interval.map(percent);
  return { count, rest: `, ${percent(passed / included)} (${low?.slice(0, -1)}–${high})`, measured: true };
}

/** A code as words: `rolled_back` and `notTested` become "rolled back" and "not tested". */
export function words(code: string): string {
  return code.replace(/[_.]|(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase();
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** The parts that are there, on one line. */
export function line(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}

/** What an agent may do at each level. */
export const LEVEL_MEANINGS = [
  "read and plan",
  "edit and run commands, each after approval",
  "edit and run commands in its work tree",
  "push a branch and open a draft pull request",
  "open a pull request ready for review",
  "do narrow, reversible operations such as a merge",
];

// Control characters, and those that reorder or break a line unseen.
const STEERING = /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu;

/** Spells out, as JSON does, whatever could steer a terminal. */
export function inert(text: string): string {
  return text.replace(STEERING, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export const DECIDED = {
  revoke: "revoked",
  demote: "demoted",
  hold: "held",
  promote: "promoted",
  maintain: "maintained",
  requalification: "requalified",
} satisfies Record<DecisionKind, string>;

/** By hand, since the first use of `Intl` costs a command 40 ms. */
export function formatCount(count: number): string {
  return String(count).replace(/\B(?=(?:\d{3})+$)/g, ",");
}

export function costWords(usd: number | null): string {
  if (usd === null) return "cost unknown";
  return usd > 0 && usd < 0.005
    ? "under $0.01"
    : `$${usd.toFixed(2).replace(/\d+/, (whole) => formatCount(Number(whole)))}`;
}

export function durationWords(ms: number | null): string {
  if (ms === null) return "duration unknown";
  const seconds = Math.round(ms / 1000);
  return seconds < 120 ? `${seconds} s` : `${Math.round(seconds / 60)} min`;
}

/** A reason's next step has its commands between backticks, which a page does not show. */
export function quoteCommands(next: string): string {
  return next.replace(/`(.*?)`/g, "“$1”");
}
