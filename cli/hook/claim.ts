// A person, or another conversation, may work in the same tree. The tool calls tell whose a change is.

import { join } from "node:path";
import { readStampTime, type Stamps } from "@/cli/agent/baseline";
import type { Call } from "@/cli/agent/journal";
import type { Claim } from "@/cli/agent/work";
import { sortBy } from "@/server/lib/collections";

export type Witnesses = {
  root: string;
  /** How often its HEAD has moved by now. */
  moves: number | null;
  /** This turn's calls, and those of other conversations meanwhile. */
  own: Call[];
  others: Call[];
  /** What other conversations have been recorded with. */
  taken: { commits: string[]; files: Stamps };
  /** The hook is told of each call that has run, so a turn without one changed nothing. */
  seesResults: boolean;
  /** The turn is ending now. Otherwise it was cut off at some time, and the person may have worked since. */
  isEnding: boolean;
  signature: RegExp | undefined;
};

export function claimFor(witnesses: Witnesses): Claim {
  const { root, moves, taken, seesResults, isEnding, signature } = witnesses;
  const own = witnesses.own.filter(mayWrite);
  const others = witnesses.others.filter((call) => mayWrite(call) && call.root === root);
  if (own.length === 0 && (seesResults || others.length > 0))
    return { commit: () => false, file: () => false };

  const [named, namedByOthers] = [own, others].map(
    (calls) => new Set(calls.flatMap(({ edits = [] }) => edits)),
  );
  const isNamed = (path: string): boolean => Boolean(named?.has(join(root, path)));
  const takenFiles = new Map(taken.files);
  const commands = own.filter(({ runs }) => runs);
  const isUnaccounted = !seesResults || commands.some((call) => !call.result || call.root !== root);
  const ended = sortBy(
    [...commands, ...others].filter((call) => call.runs && call.result && call.root === root),
    ({ result }) => [result?.atMs ?? 0],
  );
  const lastMs = Math.max(...commands.map(({ result }) => result?.atMs ?? 0));

  return {
    commit({ hash, age, message, files }): boolean {
      if (taken.commits.includes(hash)) return false;
      // The command that commits is the first to end once the commit is there.
      const maker =
        moves === null ? undefined : ended.find(({ result }) => (result?.moves ?? 0) >= moves - age);
      if (maker) return own.includes(maker);
      if (signature?.test(message)) return true;
      return isEnding && (isUnaccounted || (moves === null && commands.length > 0) || files.some(isNamed));
    },
    file(path, stamp): boolean {
      if (isNamed(path)) return true;
      if (namedByOthers?.has(join(root, path)) || (stamp && takenFiles.get(path) === stamp)) return false;
      if (isEnding && isUnaccounted) return true;
      // A file that is gone, or is as committed again, has no time.
      const editedMs = readStampTime(stamp);
      return Number.isNaN(editedMs) ? isEnding && commands.length > 0 : Math.floor(editedMs) <= lastMs;
    },
  };
}

function mayWrite({ edits, runs, decision }: Call): boolean {
  return decision !== "deny" && Boolean(edits || runs);
}
