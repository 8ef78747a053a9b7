import type { ReactNode } from "react";
import { Children, createElement } from "react";
import { Part } from "@/components/pane/pane";
import { Status } from "@/components/status";
import { HUNK_WORDS, type HunkState, type Span } from "@/server/contract/holding";
import type { ChangedFile, Probing, RecordedCheck } from "@/server/contract/records/check";
import { formatCount, inert } from "@/server/contract/wording";
import { sortBy } from "@/server/lib/collections";
import { type Hunk, isAt, type Line, type Patch, splitRuns } from "./patch";

/** What is known of how the tests hold one file's lines. */
export type Marks = { hunks: Probing["hunks"]; missed: Span[] };

const TAGS = { "+": "ins", "-": "del", " ": "span" } as const;
const HOLDERS_SHOWN = 3;
const NO_MARKS: Marks = { hunks: [], missed: [] };
/** The status that each state looks like. */
const LOOKS: Record<HunkState, string> = {
  unheld: "medium",
  not_probed: "not_tested",
  held: "passed",
  needed: "not_tested",
};

export function findMarks({ probing, lines }: RecordedCheck, path: string): Marks {
  const inFile = ({ file }: Span): boolean => file === path;
  return { hunks: probing?.hunks.filter(inFile) ?? [], missed: lines?.missed.filter(inFile) ?? [] };
}

/** Each line has its sign as well as its colour, and each mark has its words. */
export function HunkLines({ hunk, marks = NO_MARKS }: { hunk: Hunk; marks?: Marks }): ReactNode {
  const draw = ({ sign, text, number }: Line): ReactNode =>
    createElement(
      TAGS[sign],
      { "data-line": number },
      sign === "+" && marks.missed.some(({ from, to }) => from <= number && number <= to) && (
        <small className="missed">never ran</small>
      ),
      `${sign} ${text.split("\t").map(inert).join("\t")}`,
    );
  const drawn = splitRuns(hunk).flatMap((run) => {
    const probed = marks.hunks.find((each) => isAt(run, each));
    return [probed && <HunkMark key={run[0]?.next} {...probed} />, ...run.map(draw)];
  });
  return (
    <div className="hunk">
      {hunk.heading && <p className="muted">{hunk.heading}</p>}
      <pre>{Children.toArray(drawn)}</pre>
    </div>
  );
}

function HunkMark({ state, cases }: Probing["hunks"][number]): ReactNode {
  const more = cases.length > HOLDERS_SHOWN ? ", and more" : "";
  return (
    <span className="mark">
      <Status status={LOOKS[state]}>{HUNK_WORDS[state]}</Status>{" "}
      <span className="muted">{cases.slice(0, HOLDERS_SHOWN).join(", ") + more}</span>
    </span>
  );
}

export function Size({ added, removed }: { added: number; removed: number }): ReactNode {
  return (
    <span className="size">
      <span className="good">+{formatCount(added)}</span> <span className="bad">−{formatCount(removed)}</span>
    </span>
  );
}

type Props = { title: string; files: ChangedFile[]; patch: Patch | null; check: RecordedCheck };

export function Files({ title, files, patch, check }: Props): ReactNode {
  const unheld = new Set(check.probing?.hunks.map(({ file, state }) => state === "unheld" && file));
  if (files.length === 0) return null;
  return (
    <Part title={`${title} (${files.length})`}>
      {sortBy(files, ({ path }) => [unheld.has(path) ? 0 : 1]).map((file) => {
        const marks = findMarks(check, file.path);
        const hunks = patch?.hunks.get(file.path) ?? [];
        const name = (
          <>
            <code>{file.renamedFrom ? `${file.renamedFrom} → ${file.path}` : file.path}</code>{" "}
            <Size {...file} />
            {check.lines?.unmeasured.includes(file.path) && (
              <span className="muted">not in the coverage report</span>
            )}
          </>
        );
        return hunks.length > 0 ? (
          <details key={file.path} className="file" open>
            <summary>{name}</summary>
            {hunks.map((hunk) => (
              <HunkLines key={hunk.start} hunk={hunk} marks={marks} />
            ))}
          </details>
        ) : (
          <p key={file.path} className="file">
            {name}{" "}
            {patch && (
              <span className="muted">
                {file.added + file.removed > 0 ? "not shown" : "no line of text changed"}
              </span>
            )}
          </p>
        );
      })}
    </Part>
  );
}
