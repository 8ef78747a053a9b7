import type * as z from "zod";
import { parseInput } from "@/server/contract/parse";
import type { CriterionState } from "@/server/contract/records/attempt";
import type { Draft, Found } from "@/server/integrations/formats/missions/draft";
import { stem } from "@/server/integrations/formats/missions/folder";
import {
  label,
  type Markdown,
  readBullets,
  readProse,
  readTableRows,
  sectionsNamed,
} from "@/server/integrations/formats/missions/markdown";
import { all, severityOf, shape, verdictOf, When, Word } from "@/server/integrations/formats/missions/values";

const Finding = shape({ id: Word, severity: Word, title: Word, summary: Word, detail: Word });
const Result = shape({
  verdict: Word,
  reviewer_host: Word,
  findings: all(Finding),
  blocking_findings: all(Finding),
});
const Front = shape({ status: Word, overall_verdict: Word, verified_at: When, reviewed_at: When });

export function readReviews(draft: Draft, path: string): void {
  for (const gate of draft.folder.folders(`${path}/review`)) readGate(draft, gate);
  const verify = `${path}/verify.md`;
  draft.markdown(verify, (page) => readVerification(draft, verify, page));
  const review = `${path}/review.md`;
  draft.markdown(review, (page) => readRunReview(draft, review, page));
}

function readGate(draft: Draft, path: string): void {
  const { folder } = draft;
  const [, mode = stem(path), task = null] = /^(G-lane)[:_](.+)$/i.exec(stem(path)) ?? [];
  const roundOf = (file: string): number => Number(/\d+$/.exec(stem(file))?.[0]);
  const common = { type: "review", mode, task, at: draft.get("task", task ?? "")?.at } as const;
  const keyOf = (file: string): string => `${mode}${task ? `:${task}` : ""}#${roundOf(file)}`;
  const results = folder.files(path, /^result-\d+\.json$/i);
  for (const file of results) {
    const result = draft.json(file, Result);
    if (!result) continue;
    const { verdict: stated, reviewer_host: by } = result;
    draft.add({
      ...common,
      key: keyOf(file),
      file,
      round: roundOf(file),
      by,
      stated,
      verdict: verdictOf(stated),
      findings: readFindings(result),
    });
  }
  const packet = folder.files(path, /^packet-\d+\.md$/i).at(-1);
  if (packet && roundOf(packet) > Math.max(0, ...results.map(roundOf))) {
    draft.add({
      ...common,
      key: keyOf(packet),
      file: packet,
      at: folder.modifiedAt(packet),
      round: roundOf(packet),
      verdict: "pending",
    });
  }
}

/** The two lists overlap. Only the second says what blocks. */
function readFindings({
  findings,
  blocking_findings: blocking,
  reviewer_host,
}: z.output<typeof Result>): Found<"review">["findings"] {
  type Finding = z.output<typeof Finding>;
  const same = (a: Finding, b: Finding): boolean =>
    a.id && b.id ? a.id === b.id : (a.title ?? a.summary) === (b.title ?? b.summary);
  const others = findings.filter((finding) => !blocking.some((each) => same(each, finding)));
  return [...blocking, ...others].map((finding, index) => ({
    key: finding.id,
    summary: finding.title ?? finding.summary ?? finding.detail ?? "No description",
    stated: finding.severity,
    severity:
      index < blocking.length && severityOf(finding.severity) !== "critical"
        ? "high"
        : severityOf(finding.severity),
    sources: reviewer_host ? [reviewer_host] : [],
  }));
}

function readMark(text: string): CriterionState {
  if (/[✗✘❌]|\bFAIL(ED)?\b/.test(text)) return "failed";
  return /[✓✔✅]|\bPASS(ED)?\b/.test(text) ? "passed" : "inconclusive";
}

function readVerification(draft: Draft, file: string, page: Markdown): void {
  const front = parseInput(Front, page.front);
  const stated = front.status ?? label(page.body, "overall status|final status");
  const headed = sectionsNamed(page, /^check \d/i).map((section) => ({
    key: section.title,
    state: readMark(label(readProse([section]), "check \\d+") ?? readProse([section])),
  }));
  const numbered = [...page.body.matchAll(/^\d+\w?\. ([^:\n]{1,80}): *([✓✔✗✘])/gm)].map(
    ([, key = "", mark = ""]) => ({ key, state: readMark(mark) }),
  );
  const criteria = [...headed, ...numbered];
  draft.add({
    type: "review",
    kind: "test",
    key: "verify",
    file,
    at: front.verified_at,
    by: "verify",
    stated,
    verdict: verdictOf(stated),
    criteria,
  });
}

function readRunReview(draft: Draft, file: string, page: Markdown): void {
  const front = parseInput(Front, page.front);
  const common = { type: "review", file, at: front.reviewed_at, by: "review" } as const;
  const stated = front.overall_verdict ?? label(page.body, "overall(?: run)? verdict");
  const findings = readBullets(sectionsNamed(page, /^follow-?ups/i)).map((summary) => ({
    summary,
    severity: "low",
    stated: "non-blocking",
  }));
  draft.add({ ...common, key: "review", mode: "run", stated, verdict: verdictOf(stated), findings });
  for (const row of readTableRows(page.sections).filter(({ taskid }) => draft.get("task", taskid ?? ""))) {
    const criteria = Object.entries(row).flatMap(([key, cell]) =>
      key.startsWith("stage") ? { key, state: readMark(cell) } : [],
    );
    const verdict = (["failed", "inconclusive", "passed"] as const).find((state) =>
      criteria.some((each) => each.state === state),
    );
    if (verdict)
      draft.add({
        ...common,
        key: `review:${row.taskid}`,
        mode: "lane",
        task: row.taskid,
        verdict,
        criteria,
        summary: row.notes,
      });
  }
}
