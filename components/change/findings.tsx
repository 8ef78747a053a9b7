import type { ReactNode } from "react";
import { Log } from "@/components/log";
import { Rows } from "@/components/missions/rows";
import { Part } from "@/components/pane/pane";
import { Status } from "@/components/status";
import type { CheckedCase, RecordedCheck } from "@/server/contract/records/check";
import type { Fact } from "@/server/contract/verdicts";
import { FACTS } from "@/server/contract/verdicts";
import { line, plural } from "@/server/contract/wording";
import { sortBy } from "@/server/lib/collections";
import { HunkLines } from "./diff";
import type { Patch } from "./patch";
import { excerpt } from "./patch";

const EXCERPT_LINES = 18;
const CASES_SHOWN = 10;

/** What each fact says of a case, and the status that it looks like. */
const FACT_WORDS: Record<Fact, [status: string, label: string, meaning: string]> = {
  broke: ["failed", "Broke", "It passed before the change, or is new, and fails now."],
  rewritten: ["needs_review", "Rewritten", "It passes now, but its old version fails on the new code."],
  dropped: ["needs_review", "Dropped", "It is gone or skipped, and it would fail on the new code."],
  removed: ["removed", "Removed", "It is gone or skipped, though it would still pass."],
  fixed: ["passed", "Fixed", "It failed before the change."],
  shown: ["passed", "Shows the change", "It does not pass on the old code."],
  flaky: ["flaky", "Flaky", "It gave two answers on the same code."],
  inherited: ["unknown", "Failed before", "That is not this change's doing."],
  idle: ["unknown", "Shows nothing", "It is new, and passes on the old code too, or is skipped."],
};

type Props = { check: RecordedCheck; patch: Patch | null };

/** What a person must look at: each failure, beside the edit that bears on it. */
export function LookFirst({ check, patch }: Props): ReactNode {
  const cases = listCases(check).filter((each) => isDoubtful(each, check));
  const reasons = check.reasons.filter(({ next, edits }) => next || edits.length > 0);
  if (cases.length + reasons.length === 0 && !patch?.output) return null;
  const drawn = cases.map((each) => (
    <div key={`${each.name} ${each.file} ${each.fact} ${each.suite}`} className="stack">
      <p>
        <CaseName of={each} /> <span className="particulars">{FACT_WORDS[each.fact][2]}</span>
      </p>
      <div className="pair">
        {each.message && (
          <Captioned text={each.fact === "broke" ? "Its failure" : "The old test, on the new code"}>
            <Log>{each.message}</Log>
          </Captioned>
        )}
        <Edits edits={each.edits} patch={patch} />
      </div>
    </div>
  ));
  return (
    <Part title="Look at this first">
      {reasons.map(({ code, text, next, edits }) => (
        <div key={code + text} className="stack">
          <p>
            {text} {next}
          </p>
          <Edits edits={edits} patch={patch} />
        </div>
      ))}
      {patch?.output && <Log>{patch.output}</Log>}
      {drawn.slice(0, CASES_SHOWN)}
      {drawn.length > CASES_SHOWN && (
        <details>
          <summary>{drawn.length - CASES_SHOWN} more</summary>
          <div className="stack">{drawn.slice(CASES_SHOWN)}</div>
        </details>
      )}
    </Part>
  );
}

/** The rest of what the tests say, the proof first. */
export function OtherCases({ check }: Pick<Props, "check">): ReactNode {
  const cases = listCases(check).filter((each) => !isDoubtful(each, check));
  const leftOut = check.goals.reduce((sum, { casesLeftOut }) => sum + casesLeftOut, 0);
  if (cases.length + leftOut === 0) return null;
  const rows = cases.map(({ name, suite, file, fact, count }, index) => ({
    key: String(index),
    status: FACT_WORDS[fact][0],
    label: FACT_WORDS[fact][1],
    title: (
      <>
        {name}{" "}
        <span className="muted">{line(suite, file, Boolean(count) && plural(count ?? 0, "test"))}</span>
      </>
    ),
  }));
  return (
    <Part title="What the tests show">
      <Rows rows={rows} shown={5} />
      {leftOut > 0 && <p className="muted">{plural(leftOut, "more case")} left out.</p>}
    </Part>
  );
}

function listCases({ goals }: RecordedCheck): CheckedCase[] {
  return sortBy(
    goals.flatMap(({ cases }) => cases),
    ({ fact }) => [FACTS.indexOf(fact)],
  );
}

/** A test that was only moved or renamed is no loss. */
function isDoubtful({ fact }: CheckedCase, { reasons }: RecordedCheck): boolean {
  return fact === "removed"
    ? reasons.some(({ code }) => code === "tests_removed")
    : ["broke", "rewritten", "dropped"].includes(fact);
}

function CaseName({ of: { name, suite, file, fact, count } }: { of: CheckedCase }): ReactNode {
  const [status, label] = FACT_WORDS[fact];
  return (
    <>
      <Status status={status}>{label}</Status> <strong>{name}</strong>{" "}
      <span className="muted">{line(suite, file, Boolean(count) && plural(count ?? 0, "test"))}</span>
    </>
  );
}

function Edits({ edits, patch }: { edits: CheckedCase["edits"]; patch: Patch | null }): ReactNode {
  return edits.map(({ file, line: from }) => {
    const hunk = excerpt(patch?.hunks.get(file) ?? [], from, EXCERPT_LINES);
    return (
      <Captioned key={`${file}:${from}`} text={`The edit to ${file}`}>
        {hunk ? (
          <HunkLines hunk={{ ...hunk, heading: "" }} />
        ) : (
          <p className="muted">At line {from}. Its diff is not shown here.</p>
        )}
      </Captioned>
    );
  });
}

export function Captioned({ text, children }: { text: string; children: ReactNode }): ReactNode {
  return (
    <figure>
      <figcaption className="small muted">{text}</figcaption>
      {children}
    </figure>
  );
}
