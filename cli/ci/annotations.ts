import type { CheckResult, Edit } from "@/server/check/result";
import type { CheckVerdict, Fact } from "@/server/contract/verdicts";
import { plural } from "@/server/contract/wording";
import { groupBy } from "@/server/lib/collections";
import type { Annotation } from "./log";

type Level = Annotation["level"];

// GitHub shows no more of each level for a step. One notice is kept for what `--comment` may have to say.
const SHOWN: Record<Level, number> = { error: 10, warning: 10, notice: 9 };

const VERDICT_LEVELS: Record<CheckVerdict, Level> = {
  broken: "error",
  unknown: "error",
  needs_review: "warning",
  empty: "notice",
  proven: "notice",
  unbroken: "notice",
};

const FACT_LOOKS: Partial<Record<Fact, [Level, title: string, lead: string]>> = {
  broke: ["error", "Broke", "It does not pass with this change."],
  rewritten: ["warning", "Rewritten", "It passes, but its old version fails on the new code."],
  dropped: ["warning", "Gone or skipped", "Its old version does not pass on the new code."],
  removed: ["warning", "Gone or skipped", "Its old version still passes on the new code."],
};

/** The verdict, then the places to look at. Where those are too many, each file gets its turn before any a second. */
export function listAnnotations(result: CheckResult): Annotation[] {
  const verdict = { level: VERDICT_LEVELS[result.verdict], title: "ewb check", message: result.summary };
  const all = [
    verdict,
    ...inTurns([...aboutChecks(result), ...aboutCases(result), ...aboutLostLines(result)]),
  ];
  return [...groupBy(all, ({ level }) => level)].flatMap(([level, own]) => own.slice(0, SHOWN[level]));
}

function aboutChecks({ reasons }: CheckResult): Annotation[] {
  return reasons
    .filter(({ code }) => code === "checks_changed")
    .flatMap(({ text, edits = [] }) =>
      edits.map((edit) => ({
        level: "warning",
        title: "It changes what judges it",
        message: text,
        ...at(edit),
      })),
    );
}

function aboutCases({ goals, reasons }: CheckResult): Annotation[] {
  const isLoss = reasons.some(({ code }) => code === "tests_removed");
  return goals
    .flatMap(({ cases }) => cases)
    .flatMap(({ name, fact, message = "", file, edits: [edit] = [] }) => {
      const look = fact === "removed" && !isLoss ? undefined : FACT_LOOKS[fact];
      if (!look) return [];
      const [level, title, lead] = look;
      return {
        level,
        title: `${title}: ${name}`,
        message: `${lead}\n${message}`.trim(),
        file,
        ...(edit && at(edit)),
      };
    });
}

function aboutLostLines({ goals }: CheckResult): Annotation[] {
  const shown = new Set(
    goals.flatMap(({ cases }) => cases.flatMap(({ edits = [] }) => edits.map(({ file }) => file))),
  );
  return [...new Map(goals.flatMap(({ lostLines }) => lostLines).map((each) => [each.file, each])).values()]
    .filter(({ file }) => !shown.has(file))
    .map(({ file, removed }) => ({
      level: "notice",
      title: `This test file lost ${plural(removed, "line")}`,
      message: "No run sees a weaker assertion.",
      file,
    }));
}

/** An edit starts with lines of context. */
function at({ file, line, lines }: Edit): Pick<Annotation, "file" | "line"> {
  return {
    file,
    line:
      line +
      Math.max(
        0,
        lines.findIndex((text) => !text.startsWith(" ")),
      ),
  };
}

function inTurns(annotations: Annotation[]): Annotation[] {
  const byFile = [...groupBy(annotations, ({ level, file }) => `${level} ${file}`).values()];
  return byFile
    .flatMap((own) => own.map((annotation, turn) => ({ annotation, turn })))
    .sort((a, b) => a.turn - b.turn)
    .map(({ annotation }) => annotation);
}
