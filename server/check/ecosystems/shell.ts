import { forEachChild, parse, type SyntaxNode } from "unbash";

/** One command of a script. `words` is empty for anything but a plain command, such as a pipeline. */
export type Step = { text: string; words: { text: string; value: string }[]; assignments: string[] };

/** The commands that a script runs one after the other, joined by `&&` or `;`. */
export function splitSteps(script: string): Step[] {
  return parse(script)
    .commands.flatMap(({ command }): readonly SyntaxNode[] =>
      command.type === "AndOr" && command.operators.every((operator) => operator === "&&")
        ? command.commands
        : [command],
    )
    .map((node) => ({
      text: script.slice(node.pos, node.end),
      words: node.type === "Command" && node.redirects.length === 0 ? splitWords(node) : [],
      assignments: node.type === "Command" ? node.prefix.map(({ pos, end }) => script.slice(pos, end)) : [],
    }));
}

/** The words of every command in a script, however deep. */
export function listCommands(script: string): string[][] {
  const commands: string[][] = [];
  const visit = (node: SyntaxNode): void => {
    if (node.type === "Command") commands.push(splitWords(node).map(({ value }) => value));
    forEachChild(node, visit);
  };
  visit(parse(script));
  return commands;
}

export function toScript(words: string[]): string {
  return words
    .map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`))
    .join(" ");
}

function splitWords({ name, args }: Extract<SyntaxNode, { type: "Command" }>): Step["words"] {
  const words = name ? [name, ...args] : [];
  return words.map((word) => ({ text: word.text, value: word.type === "Word" ? word.value : word.text }));
}
