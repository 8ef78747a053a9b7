import { styleText } from "node:util";
import { plain } from "@/cli/output";
import type { CheckResult, Edit } from "@/server/check/result";
import { formatCount } from "@/server/contract/wording";
import {
  describeOmitted,
  type Item,
  listExplanations,
  listMeasures,
  listSections,
  type Tone,
  VERDICT_TONES,
} from "./sections";

type Style = Parameters<typeof styleText>[0];

const COLOURS = { bad: "red", warn: "yellow", good: "green", quiet: "dim" } as const satisfies Record<
  Tone,
  Style
>;

/** Lines in which the only escapes are the colours put there here. */
export function toTerminal(result: CheckResult, hasColours: boolean): string[] {
  const paint = (style: Style, text: string): string => {
    const harmless = plain(text.replaceAll("\t", "  "));
    return hasColours ? styleText(style, harmless, { validateStream: false }) : harmless;
  };
  const block = (text = "", indent: string): string[] =>
    text
      .split("\n")
      .filter(Boolean)
      .map((line) => indent + paint([], line));
  const edit = (each: Edit): string[] => [
    "",
    `    ${paint("dim", [`The edit, at ${each.file}:${each.line}`, describeOmitted(each)].filter(Boolean).join(", with "))}`,
    ...each.lines.map((line) =>
      `    ${paint(line[0] === "-" ? "red" : line[0] === "+" ? "green" : "dim", line)}`.trimEnd(),
    ),
  ];
  const item = ({ name, place, aside, detail, edits = [], cases = [] }: Item): string[] => {
    const after = [place, cases.join(", "), aside && `(${aside})`].filter(Boolean).join(" ");
    const title = `  ${paint(detail ? "bold" : [], name)}${after && `  ${paint("dim", after)}`}`;
    if (!detail && edits.length > 0) return ["", title, ...edits.flatMap((each) => edit(each).slice(2))];
    return [...(detail ? [""] : []), title, ...block(detail, "    "), ...edits.flatMap(edit)];
  };

  return [
    paint(["bold", COLOURS[VERDICT_TONES[result.verdict]]], result.summary),
    ...listMeasures(result).map((sentence) => paint([], sentence)),
    ...listExplanations(result).flatMap(({ text, output, edits = [] }) => [
      "",
      paint([], text),
      ...block(output, "    "),
      ...edits.flatMap(edit),
    ]),
    ...listSections(result).flatMap(({ title, tone, items, more }) => [
      "",
      paint(COLOURS[tone], `${title}:`),
      ...items.flatMap(item),
      ...(more > 0 ? [`  ${paint("dim", `and ${formatCount(more)} more, which --json lists`)}`] : []),
    ]),
  ];
}
