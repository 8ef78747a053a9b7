// What a check's report shows, and in which order, for the terminal and for Markdown alike.

import type { ProbedHunk } from "@/server/check/result";
import {
  type CaseResult,
  type CheckResult,
  type Edit,
  REASON_VERDICTS,
  type Reason,
} from "@/server/check/result";
import { splitSentence } from "@/server/check/verdict";
import {
  countHunks,
  HUNK_STATES,
  HUNK_WORDS,
  type HunkState,
  nameSpan,
  summarizeHunks,
  summarizeLines,
} from "@/server/contract/holding";
import type { Fact } from "@/server/contract/verdicts";
import { plural } from "@/server/contract/wording";
import { distinct, groupBy, sortBy } from "@/server/lib/collections";

const TONES = ["bad", "warn", "good", "quiet"] as const;
export type Tone = (typeof TONES)[number];

/** `name`, `place` and `cases` are outside text, and `detail` is many lines of it. */
export type Item = {
  name: string;
  place?: string;
  aside?: string;
  detail?: string;
  edits?: Edit[];
  cases?: string[];
};

export type Section = { title: string; tone: Tone; items: Item[]; more: number };

type Look = { title: string; tone: Tone; shown: number; detailed?: boolean };

export const VERDICT_TONES: Record<CheckResult["verdict"], Tone> = {
  empty: "quiet",
  broken: "bad",
  unknown: "bad",
  needs_review: "warn",
  proven: "good",
  unbroken: "good",
};

const LOOKS: Record<Fact, Look> = {
  broke: { title: "Broke", tone: "bad", shown: 10, detailed: true },
  rewritten: {
    title: "Rewritten. The old version, on the new code",
    tone: "warn",
    shown: 10,
    detailed: true,
  },
  dropped: {
    title: "Gone or skipped. The old version, on the new code",
    tone: "warn",
    shown: 10,
    detailed: true,
  },
  removed: { title: "Gone or skipped", tone: "warn", shown: 20 },
  fixed: { title: "Fixed", tone: "good", shown: 5 },
  shown: { title: "Passing only with this change", tone: "good", shown: 5 },
  flaky: { title: "Flaky, and not counted", tone: "quiet", shown: 5 },
  inherited: { title: "Failing already at base, and not counted", tone: "quiet", shown: 5 },
  idle: { title: "New, and no evidence for the change", tone: "quiet", shown: 3 },
};
const LOST_LINES_SHOWN = 5;
const SPANS_SHOWN = 10;
const HOLDERS_SHOWN = 3;
const TOLD_NOTES: Reason["code"][] = ["goals_from_head", "held_out_passed", "not_measured"];
const HUNK_TONES: Record<HunkState, Tone> = {
  unheld: "warn",
  not_probed: "quiet",
  held: "good",
  needed: "quiet",
};

/** A sentence for each measure of which lines the tests hold. */
export function listMeasures({ hunks, lines }: CheckResult): string[] {
  return distinct([hunks && summarizeHunks(countHunks(hunks)), lines && summarizeLines(lines)]);
}

/** What the reasons have to say beyond the summary, which has the first sentence of those for the verdict. */
export function listExplanations({ verdict, reasons }: CheckResult): Reason[] {
  const hasOutput = reasons.some(({ output }) => output);
  const telling = reasons.filter(({ code, next, edits }) =>
    code === "goal_inferred" ? hasOutput : next || edits || TOLD_NOTES.includes(code),
  );
  return [...new Map(telling.map((reason) => [reason.text + reason.output, reason])).values()].map(
    (reason) => {
      const text = REASON_VERDICTS[reason.code] === verdict ? splitSentence(reason.text).rest : reason.text;
      return { ...reason, text: [text, reason.next].filter(Boolean).join(" ") };
    },
  );
}

export function listSections(result: CheckResult): Section[] {
  const { goals, reasons, verdict } = result;
  const isLoss = reasons.some(({ code }) => code === "tests_removed");
  const cases = goals.flatMap(({ key, cases }) =>
    cases.map((each) => ({ ...each, goal: goals.length > 1 ? key : undefined })),
  );
  const byFact = groupBy(cases, ({ fact }) => fact);
  const sections = (Object.keys(LOOKS) as Fact[]).map((fact): Section => {
    const isReplaced = fact === "removed" && !isLoss;
    const { title, tone, shown, detailed } = isReplaced
      ? { ...LOOKS.idle, title: "Gone, with as many new tests in their place" }
      : LOOKS[fact];
    const own = byFact.get(fact) ?? [];
    const items = own
      .slice(0, shown)
      .map((each) => toItem(each, detailed || (verdict === "unknown" && fact === "inherited")));
    return { title, tone, items: showEachEditOnce(items), more: own.length - items.length };
  });

  const inView = new Set(
    sections.flatMap(({ items }) =>
      items.flatMap(({ edits = [] }) => edits.filter(({ omitted }) => omitted === 0).map(({ file }) => file)),
    ),
  );
  const lost = [
    ...new Map(goals.flatMap(({ lostLines }) => lostLines).map((each) => [each.file, each])).values(),
  ].filter(({ file }) => !inView.has(file));
  const items = lost.slice(0, LOST_LINES_SHOWN).map(({ file, removed, added }) => ({
    name: file,
    aside: `${plural(removed, "line")} removed, ${added} added`,
  }));
  sections.push({
    title: "Test files that lost lines. No run sees a weaker assertion",
    tone: "quiet",
    items,
    more: lost.length - items.length,
  });
  const all = [...sections, ...listHolding(result)].filter((section) => section.items.length > 0);
  return sortBy(all, ({ tone }) => [TONES.indexOf(tone)]);
}

function listHolding({ hunks = [], lines }: CheckResult): Section[] {
  const section = (title: string, tone: Tone, items: Item[]): Section => ({
    title,
    tone,
    items: items.slice(0, SPANS_SHOWN),
    more: Math.max(0, items.length - SPANS_SHOWN),
  });
  const toHunkItem = ({ cases, edit, ...span }: ProbedHunk): Item => ({
    name: nameSpan(span),
    cases: cases.slice(0, HOLDERS_SHOWN),
    aside: cases.length > HOLDERS_SHOWN ? "and more" : undefined,
    edits: edit && [edit],
  });
  return [
    ...HUNK_STATES.map((state) =>
      section(
        HUNK_WORDS[state],
        HUNK_TONES[state],
        hunks.filter((hunk) => hunk.state === state).map(toHunkItem),
      ),
    ),
    section(
      "Changed lines that never ran",
      "warn",
      (lines?.missed ?? []).map((span) => ({ name: nameSpan(span) })),
    ),
    section(
      "Not in the coverage report",
      "quiet",
      (lines?.unmeasured ?? []).map((name) => ({ name })),
    ),
  ];
}

export function describeOmitted({ omitted }: Edit): string | undefined {
  return omitted > 0 ? `${plural(omitted, "more changed line")} in this file` : undefined;
}

function toItem(
  { name, suite, file, fact, count, message, edits, goal }: CaseResult & { goal?: string },
  detailed = false,
): Item {
  const remark =
    fact === "shown" || fact === "idle" ? message?.split("\n")[0]?.replace(/^It |\.$/g, "") : undefined;
  return {
    name,
    place:
      [file === name ? undefined : file, file && suite?.includes("/") ? undefined : suite]
        .filter(Boolean)
        .join(" › ") || undefined,
    aside:
      [goal !== name && goal && `goal ${goal}`, count && plural(count, "test"), remark]
        .filter(Boolean)
        .join(", ") || undefined,
    detail: detailed ? message : undefined,
    edits,
  };
}

/** Cases that share an edit are put together, and it follows the last of them. */
function showEachEditOnce(items: Item[]): Item[] {
  const groups = groupBy(items, ({ edits = [] }) => edits.map(({ file, line }) => `${file}:${line}`).join());
  return [...groups.values()].flatMap((group) =>
    group.map((item, at) => (at === group.length - 1 ? item : { ...item, edits: undefined })),
  );
}
