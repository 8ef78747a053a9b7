import type { Fact } from "@/server/contract/verdicts";
import type { RunCase } from "./run";

/** What the facts need to know of a change, beside its runs. */
export type Change = {
  paths: Set<string>;
  isTestSide: (path: string) => boolean;
  touchesTests: boolean;
  touchesManifest: boolean;
  /** The test side's files in which a name is written out. */
  filesNaming: (side: "base" | "head", name: string) => string[];
};

/** A fact about the cases of one name. */
export type Finding = {
  fact: Fact;
  count: number;
  subject: RunCase;
  /** The failure to show, which for a rewritten case is its old version's. */
  failure?: RunCase;
  remark?: string;
  /** The file or run whose failure to load this follows from. */
  through?: RunCase;
  /** It is new, and passes, so it can make up for one that was removed. */
  isGain?: boolean;
  /** It was removed while it failed, which nothing makes up for. */
  isLoss?: boolean;
};

/** The files on the test side that spell out a case's name. */
export function findHomes(
  side: "base" | "head",
  { name, file }: Pick<RunCase, "name" | "file">,
  change: Change,
): string[] {
  const named = change.filesNaming(side, name);
  return file ? (named.includes(file) ? [file] : []) : named;
}
