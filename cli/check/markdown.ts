import { plain, plainLines } from "@/cli/output";
import type { CheckResult, Edit } from "@/server/check/result";
import { capitalised, formatCount, shortCommit, words } from "@/server/contract/wording";
import { describeOmitted, type Item, listExplanations, listMeasures, listSections } from "./sections";

/** Outside text goes only into code, where no forge takes it for markup, a link or a mention. */
export function toMarkdown(result: CheckResult): string {
  const { verdict, summary, base, head } = result;
  const blocks = [
    `## ${capitalised(words(verdict))}`,
    prose(capitalised(summary.slice(summary.indexOf(": ") + 2))),
    ...listMeasures(result),
    ...listExplanations(result).flatMap(({ text, output, edits = [] }) => [
      prose(text),
      ...(output ? [fenced("text", output)] : []),
      ...edits.flatMap(editBlocks),
    ]),
    ...listSections(result).flatMap(({ title, items, more }) => [
      `### ${title}`,
      ...(items.some(({ detail, edits }) => detail || edits)
        ? items.flatMap(itemBlocks)
        : [items.map((item) => `- ${itemTitle(item)}`).join("\n")]),
      ...(more > 0 ? [`And ${formatCount(more)} more.`] : []),
    ]),
    `<sub>\`ewb check\` of ${head ? shortCommit(head) : "the work tree"} against ${shortCommit(base)}</sub>`,
  ];
  return `${blocks.join("\n\n")}\n`;
}

function itemBlocks(item: Item): string[] {
  return [
    itemTitle(item),
    ...(item.detail ? [fenced("text", item.detail)] : []),
    ...(item.edits ?? []).flatMap(editBlocks),
  ];
}

function itemTitle({ name, place, aside, cases = [] }: Item): string {
  return [
    code(name),
    place && `in ${code(place)}`,
    cases.length > 0 && `by ${cases.map(code).join(", ")}`,
    aside && prose(`(${aside})`),
  ]
    .filter(Boolean)
    .join(" ");
}

function editBlocks(edit: Edit): string[] {
  const title = [`The edit, at ${code(`${edit.file}:${edit.line}`)}`, describeOmitted(edit)]
    .filter(Boolean)
    .join(", with ");
  return [`${title}:`, fenced("diff", edit.lines.join("\n"))];
}

/** A sentence of ours, which may name a file or a goal. Any word that is more than letters becomes code. */
function prose(text: string): string {
  return plain(text).replace(/`([^`]+)`|\S+/g, (word, quoted?: string) => {
    const [, open = "", core = "", close = ""] = /^([("]*)(.*?)([)".,;:]*)$/.exec(word) ?? [];
    return quoted ? code(quoted) : /^[\p{L}\p{N}',]*$/u.test(core) ? word : open + code(core) + close;
  });
}

function code(text: string): string {
  const ticks = "`".repeat(longestTicks(text) + 1);
  const space = ticks.length > 1 ? " " : "";
  return ticks + space + plain(text) + space + ticks;
}

function fenced(language: string, text: string): string {
  const ticks = "`".repeat(Math.max(3, longestTicks(text) + 1));
  return `${ticks}${language}\n${plainLines(text.replaceAll("\t", "  "))}\n${ticks}`;
}

function longestTicks(text: string): number {
  return Math.max(0, ...(text.match(/`+/g) ?? []).map(({ length }) => length));
}
