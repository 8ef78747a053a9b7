import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseInput } from "@/server/contract/parse";
import { Problem } from "@/server/contract/problem";
import { EvidenceRecord } from "@/server/contract/records/record";
import { levelOf } from "@/server/integrations/agents/tool-levels";
import { folderWith } from "@/test/command";
import { damagedFields, damagedFile, oddText, seededRuns } from "@/test/damage";
import { READERS } from "@/test/readers";
import type { Reading } from "./reading";

// A reader of folders turns any error into a note, so a fault of its own would pass for one of the file's.
const FAULT = /Cannot (?:read|convert)|is not (?:a function|iterable)|Invalid time value|call stack|circular/;

function outcomeOf(read: () => Reading): Reading | Problem {
  try {
    return read();
  } catch (error) {
    if (error instanceof Problem) return error;
    throw error;
  }
}

describe.each(Object.entries(READERS))("%s", (_, { sample, read, freeText }) => {
  const files = sample(2);

  test("the sample is read whole", () => {
    const { records, notes } = read(folderWith(files));
    expect(records.length).toBeGreaterThan(0);
    expect(notes).toEqual([]);
  });

  test("a damaged file gives records that the intake takes, or a refusal that names it", () => {
    const folder = folderWith(files);
    const damages = Object.entries(files).map(([path, text]) =>
      fc.tuple(fc.constant(path), freeText ? damagedFields(text, freeText) : damagedFile(text)),
    );
    const property = fc.property(fc.oneof(...damages), ([path, content]) => {
      writeFileSync(join(folder, path), content);
      const outcome = outcomeOf(() => read(folder));
      writeFileSync(join(folder, path), files[path]);
      if (outcome instanceof Problem) {
        expect(outcome.message).toContain(path);
        expect(outcome.message).not.toMatch(FAULT);
      } else {
        for (const record of outcome.records) parseInput(EvidenceRecord, JSON.parse(JSON.stringify(record)));
        expect(outcome.notes.join("\n")).not.toMatch(FAULT);
      }
    });
    fc.assert(property, seededRuns(50));
  });
});

test("any shell command has a level, and nothing that follows a merge lowers it", () => {
  const syntax = fc.constantFrom(
    ..."$( ) ` ' \" { } (( [[ <<a | && ; # \\ if case sh eval git $' ${".split(" "),
    "\n",
  );
  const script = fc.array(fc.oneof(syntax, syntax, oddText)).map((words) => words.join(" "));
  const property = fc.property(script, (command) => {
    expect(levelOf({ script: `touch a\n${command}` })).toBeGreaterThanOrEqual(2);
    expect(levelOf({ script: `gh pr merge\n${command}` })).toBe(5);
  });
  fc.assert(property, seededRuns(200));
});
