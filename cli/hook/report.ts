import { listExplanations } from "@/cli/check/sections";
import { type CaseResult, type CheckResult, REASON_VERDICTS } from "@/server/check/result";
import type { Fact } from "@/server/contract/verdicts";
import { mask } from "@/server/lib/mask";
import type { Outcome } from "./feedback";

const CASES_MAX = 10;
const MESSAGE_LINES = 12;
const OUTPUT_LINES = 25;
const CHANGED: Fact[] = ["rewritten", "dropped", "removed"];

/** What an agent needs of a check: the cases that bear on the verdict, with their messages. It knows its own edits. */
export function toOutcome(result: CheckResult): Outcome {
  const { verdict, summary, reasons, goals } = result;
  const breaks = reasons.filter(({ code }) => REASON_VERDICTS[code] === "broken");
  if (verdict === "broken" && breaks.every(({ code }) => code === "held_out_broke"))
    return { verdict: "held_out", summary, report: [] };
  const facts = verdict === "needs_review" ? CHANGED : ["broke"];
  const cases = goals.flatMap((goal) => goal.cases).filter(({ fact }) => facts.includes(fact));
  const report = [
    ...listExplanations(result).flatMap(({ text, output = "" }) => [
      text,
      ...indent(output.split("\n").slice(-OUTPUT_LINES)),
    ]),
    ...cases.slice(0, CASES_MAX).flatMap(describeCase),
    cases.length > CASES_MAX ? `- and ${cases.length - CASES_MAX} more` : "",
  ];
  // Further down, a message has line numbers and times.
  const gist = JSON.stringify([summary, cases.map(({ name, message }) => [name, message?.split("\n", 3)])]);
  return { verdict, summary, report: report.filter(Boolean).map(mask), gist };
}

function describeCase({ name, suite, file, fact, message = "" }: CaseResult): string[] {
  const title = [file !== name && file, suite, name].filter(Boolean).join(" › ");
  return [`- ${title} (${fact})`, ...indent(message.split("\n").slice(0, MESSAGE_LINES))];
}

function indent(lines: string[]): string[] {
  return lines.filter(Boolean).map((line) => `  ${line}`);
}
