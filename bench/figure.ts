/** Two things measured side by side in one run. Only their ratio is held to a target. */
export type Figure = {
  what: string;
  measured: string;
  against: string;
  ratio: number;
  /** Left out for a figure that is only reported. */
  target?: { atMost: number } | { atLeast: number };
};

/** A part of the benchmark, which `npm run bench -- NAME` runs alone. */
export type Part = () => AsyncIterable<Figure>;

export function isMet({ ratio, target }: Figure): boolean {
  if (!target) return true;
  return "atMost" in target ? ratio <= target.atMost : ratio >= target.atLeast;
}

export const TABLE_HEAD = "| What | Measured | Against | Ratio | Target |\n| --- | --- | --- | --- | --- |";

export function tableRow(figure: Figure): string {
  const { what, measured, against, ratio, target } = figure;
  const bound = target && ("atMost" in target ? `at most ${target.atMost}` : `at least ${target.atLeast}`);
  const verdict = bound ? `${bound}${isMet(figure) ? "" : ": **missed**"}` : "none";
  return `| ${[what, measured, against, ratio.toPrecision(3), verdict].join(" | ")} |`;
}
