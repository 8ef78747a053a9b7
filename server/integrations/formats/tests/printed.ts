// Node and Bun print things that they leave out of their JUnit reports.

import { stripVTControlCharacters } from "node:util";
import { type Case, hasFailed } from "./report";

type Completion = {
  /** Gives a failure the message that its report lacks. */
  explain: (each: Case) => Case;
  /** Files that did not load, of which an older Bun's report says nothing. */
  unlisted: Case[];
};

const BUN_UNLOADED = /^(?:::group::)?(\S.*):\n\n# Unhandled error between tests\n-+\n([\s\S]*?)\n-{9}-*$/gm;
const BUN_RESULT = /^\((?:pass|fail|skip|todo)\) (.*?)(?: \[[\d.]+m?s\])?$/m;
const BUN_END_OF_EXCERPT = /^ *\^$/m;
const NODE_RESULT = /^[✖✔] (.*) \([\d.]+ms\)$/m;

export function completeFromOutput(output: string): Completion {
  const printed = stripVTControlCharacters(output);
  const [beforeBun, beforeNode] = [textBefore(BUN_RESULT, printed), textBefore(NODE_RESULT, printed)];
  const explain = (each: Case): Case => {
    if (!hasFailed(each)) return each;
    const title = [...(each.groups?.split(" › ") ?? []), each.name].join(" > ");
    const told = each.unloaded
      ? beforeNode
          .get(each.name)
          ?.match(/^\w*Error\b.*/gm)
          ?.at(-1)
      : !each.output && beforeBun.get(title)?.split(BUN_END_OF_EXCERPT).at(-1);
    return told ? { ...each, message: undefined, output: told } : each;
  };
  const unlisted = [...printed.matchAll(BUN_UNLOADED)].map(([, file = "", told = ""]): Case => {
    const output = told.split(BUN_END_OF_EXCERPT).at(-1);
    return { name: file, suite: file, file, status: "error", output, unloaded: true };
  });
  return { explain, unlisted };
}

/** By the name in each result's line: what was printed since the result before it. */
function textBefore(result: RegExp, printed: string): Map<string, string> {
  const parts = printed.split(result);
  const found = new Map<string, string>();
  for (let at = 1; at < parts.length; at += 2) {
    const name = parts[at] ?? "";
    if (!found.has(name)) found.set(name, parts[at - 1] ?? "");
  }
  return found;
}
