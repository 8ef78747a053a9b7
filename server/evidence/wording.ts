import type { Dimensions } from "./attempt";

export function plural(count: number, noun: string, many = `${noun}s`): string {
  return `${count.toLocaleString("en")} ${count === 1 ? noun : many}`;
}

export function cohortName({ agent, model }: Pick<Dimensions, "agent" | "model">): string {
  return `${agent} · ${model ?? "model unknown"}`;
}

export function shortCommit(commit: string): string {
  return /^[0-9a-f]{12,}$/.test(commit) ? commit.slice(0, 7) : commit;
}

/** Rounds towards the middle, so that only all is 100% and only none is 0%. */
export function percent(share: number): string {
  const whole = Math.round(share * 100);
  return `${share > 0 && share < 1 ? Math.min(99, Math.max(1, whole)) : whole}%`;
}

/** A code as words: `rolled_back` and `notTested` become "rolled back" and "not tested". */
export function words(code: string): string {
  return code.replace(/[_.]|(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase();
}
