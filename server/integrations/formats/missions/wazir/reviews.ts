import { parseInput } from "@/server/contract/parse";
import { FINAL_DIMENSIONS, REVIEW_MODES, type ReviewVerdict } from "@/server/contract/records/mission/checks";
import type { Draft, Found } from "@/server/integrations/formats/missions/draft";
import { stem } from "@/server/integrations/formats/missions/folder";
import { label, type Markdown, parseMarkdown } from "@/server/integrations/formats/missions/markdown";
import { shape, verdictOf, Word } from "@/server/integrations/formats/missions/values";
import { type Finding, findingsIn } from "./findings";

const NO_MARKER = "codex-review.md has no line reading codex, so no findings could be taken from it.";

type Values = NonNullable<Found<"claim">["values"]>;

/** Tasks go by task-1, task-001 and 001. */
export function taskKey(name: string): string {
  const number = /^(?:task[- ]?)?(\d+)$/i.exec(name)?.[1];
  return number ? `task-${String(Number(number)).padStart(3, "0")}` : name;
}

export function readMode(name: string | null | undefined): string | null {
  const said = name?.toLowerCase().replaceAll("_", "-");
  return REVIEW_MODES.find((mode) => mode === said || `${mode}-review` === said) ?? said ?? null;
}

export function readReview(draft: Draft, file: string, whole: Markdown): void {
  const name = stem(file).toLowerCase();
  const transcript = name === "codex-review" ? whole.text.split(/^codex[ \t]*$/m) : null;
  const page = transcript ? parseMarkdown((transcript.length > 1 && transcript.at(-1)) || "") : whole;
  const front = parseInput(shape({ mode: Word, status: Word }), whole.front);
  const number = /^execute-task-(.+?)-review/.exec(name)?.[1];
  const task = number && taskKey(number);
  const scores = scoresIn(page.body);
  const total = totalIn(page.body);
  const inName = /^(.+?)(?:-(?:internal|codex|gemini|cross-model))?-pass-\d+$/.exec(name)?.[1];
  // Only the final mode is scored.
  const final =
    file.includes("/final-review/") || total !== null || scores.length === FINAL_DIMENSIONS.length;
  const mode = task
    ? "task-review"
    : final
      ? "final"
      : readMode(front.mode ?? label(whole.body, "(?:review )?mode")?.split(" ")[0] ?? inName);
  const other = /codex|gemini|cross-model/.exec(name)?.[0];
  const tier = /reconcil/.test(name)
    ? "reconciliation"
    : other
      ? "cross_model"
      : /internal/.test(name)
        ? "internal"
        : null;
  const source = other ?? (tier === "internal" ? tier : null);
  const findings = findingsIn(page.sections).map((finding) =>
    finding.sources?.length || !source ? finding : { ...finding, sources: [source] },
  );
  const unmarked = transcript?.length === 1;
  const stated = front.status ?? label(page.body, "verdict|status|result|overall");
  const unavailable =
    /codex-unavailable/i.test(whole.text) &&
    (tier === "cross_model" ||
      verdictOf(stated) === "unavailable" ||
      (tier === null && findings.length + scores.length === 0));
  if (task) draft.task(task, { owner: "executor" });
  draft.add({
    type: "review",
    key: name,
    file,
    mode,
    task,
    tier,
    by: task ? null : source,
    round: Number(/pass-(\d+)/.exec(name)?.[1]) || null,
    verdict: unavailable
      ? "unavailable"
      : unmarked
        ? "inconclusive"
        : verdictFrom(findings, stated, page.body, total),
    stated: stated?.split(/[.:] /)[0]?.slice(0, 80),
    scores,
    total,
    findings,
    warnings: unmarked && !unavailable ? [NO_MARKER] : [],
    payload: whole.text,
  });
}

/** Findings outrank what the text says of itself. A text that says neither is not clean. */
export function verdictFrom(
  findings: Finding[],
  stated: string | null,
  text = "",
  total: number | null = null,
): ReviewVerdict | null {
  const blocks = findings.some(
    ({ severity, status }) =>
      (severity === "critical" || severity === "high") && (status ?? "open") === "open",
  );
  if (blocks || /^\W*needs\b/i.test(stated ?? "")) return "failed";
  const rated = findings.length > 0 && findings.every(({ severity }) => severity);
  const clean = findings.length === 0 && /\bno (?:blocking |new )?(?:findings|issues)\b/i.test(text);
  return verdictOf(stated) ?? (total === null && (rated || clean) ? "passed" : null);
}

function scoresIn(text: string): { dimension: string; score: number }[] {
  return FINAL_DIMENSIONS.flatMap((dimension) => {
    const line = new RegExp(
      `^[ \\d.|#*-]*${dimension}[ *]*[:|(—–-][ *]*(\\d+(?:\\.\\d+)?)[ *]*(?:/ ?10|\\||$)`,
      "im",
    );
    const score = line.exec(text)?.[1];
    return score ? [{ dimension, score: Number(score) }] : [];
  });
}

/** The last one, since a pass may quote the total of the pass before it. */
function totalIn(text: string): number | null {
  const totals = [...text.replaceAll("**", "").matchAll(/(?<![\d.])(\d{1,2}(?:\.\d)?) ?\/ ?70\b/g)];
  return totals.length > 0 ? Number(totals.at(-1)?.[1]) : null;
}

/** What a text says of the final review's outcome. */
export function outcomeClaims(text: string): Values {
  const said = (names: string, words: RegExp): string | undefined =>
    words.exec(label(text, names)?.replaceAll("_", " ").toUpperCase() ?? "")?.[0];
  const claims = {
    "final.total": totalIn(text),
    "final.verdict": said("(?:final )?verdict", /NEEDS MINOR FIXES|NEEDS REWORK|PASS|FAIL/),
    "final.sign_off": said(
      "(?:final )?(?:sign-?off|recommendation|verdict)",
      /DO NOT SHIP|SHIP WITH CAVEATS|SHIP/,
    ),
  };
  return Object.entries(claims).flatMap(([name, value]) =>
    value === null || value === undefined ? [] : { name, value },
  );
}
