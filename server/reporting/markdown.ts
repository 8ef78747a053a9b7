import type { Block } from "@/server/contract/records/mission/document";

export function toMarkdown(title: string, blocks: Block[]): string {
  return `${[`# ${plain(title)}`, ...blocks.map(render)].join("\n\n")}\n`;
}

function render(block: Block): string {
  switch (block.block) {
    case "heading":
      return `${"#".repeat(block.level)} ${plain(block.text)}`;
    case "text":
      return opening(block.text);
    case "quote":
      return `> ${opening(block.text)}`;
    case "code":
      return `\`\`\`${block.language}\n${block.text.split("\n").map(oneLine).join("\n")}\n\`\`\``;
    case "list":
      return block.items
        .map(
          ({ text, checked }) =>
            `- ${checked === undefined ? "" : checked ? "[x] " : "[ ] "}${opening(text)}`,
        )
        .join("\n");
    case "table":
      return [
        block.columns.map(plain),
        block.columns.map(() => "---"),
        ...block.rows.map((row) => row.map(plain)),
      ]
        .map((cells) => `| ${cells.join(" | ")} |`)
        .join("\n");
  }
}

/** Without line breaks, terminal escapes, or marks that turn the direction of writing. */
function oneLine(text: string): string {
  return text.replace(/[\p{Cc}\p{Bidi_Control}\u2028\u2029]+/gu, " ");
}

/** Text that no Markdown reader takes for markup. An underscore inside a word is none. */
function plain(text: string): string {
  return oneLine(text)
    .trim()
    .replace(/[\\`*[\]<|~]|&(?=#?\w+;)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, "\\$&");
}

function opening(text: string): string {
  return plain(text)
    .replace(/^[#>+=-]/, "\\$&")
    .replace(/^(\d+)([.)])(?= |$)/, "$1\\$2");
}
