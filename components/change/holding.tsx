import type { ReactNode } from "react";
import { Part } from "@/components/pane/pane";
import { nameSpan, type Span, summarizeHunks, summarizeLines } from "@/server/contract/holding";
import type { RecordedCheck } from "@/server/contract/records/check";
import { formatCount } from "@/server/contract/wording";
import { findMarks, HunkLines } from "./diff";
import { Captioned } from "./findings";
import { isAt, type Patch, splitRuns } from "./patch";

const HUNKS_SHOWN = 10;
const LINES_SHOWN = 30;

type Props = { check: RecordedCheck; patch: Patch | null };

/** The edits that no test would miss, ahead of the diff. */
export function Holding({ check, patch }: Props): ReactNode {
  const { probing, lines, reasons } = check;
  const notes = reasons.filter(({ code }) => code === "not_measured" || code === "held_out_passed");
  if (!probing && !lines && notes.length === 0) return null;
  const shown = probing?.hunks.filter(({ state }) => state === "unheld").slice(0, HUNKS_SHOWN) ?? [];
  const more = (probing?.counts.unheld ?? 0) - shown.length;
  return (
    <Part title="What the tests hold">
      <p>
        {probing && <strong>{summarizeHunks(probing.counts)} </strong>}
        {[lines && summarizeLines(lines), ...notes.map(({ text }) => text)].filter(Boolean).join(" ")}
      </p>
      {shown.map((span) => (
        <Captioned key={nameSpan(span)} text={nameSpan(span)}>
          <Excerpt check={check} patch={patch} span={span} />
        </Captioned>
      ))}
      {more > 0 && <p className="muted">And {formatCount(more)} more.</p>}
    </Part>
  );
}

function Excerpt({ check, patch, span }: Props & { span: Span }): ReactNode {
  const runs = patch?.hunks
    .get(span.file)
    ?.map(splitRuns)
    .find((own) => own.some((run) => isAt(run, span)));
  if (!runs) return <p className="muted">Its diff is not shown here.</p>;
  const at = runs.findIndex((run) => isAt(run, span));
  const [before = [], run = [], after = []] = [runs[at - 1], runs[at], runs[at + 1]];
  const lines = [...before.slice(-2), ...run, ...after.slice(0, 2)].slice(0, LINES_SHOWN);
  const heading = run.length > LINES_SHOWN - 2 ? "Its first lines. The diff below has them all." : "";
  return <HunkLines hunk={{ heading, start: span.from, lines }} marks={findMarks(check, span.file)} />;
}
