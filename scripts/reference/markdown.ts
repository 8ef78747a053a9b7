export function page(title: string, ...blocks: string[]): string {
  const note = "<!-- Made from the source by `npm run reference`. Do not edit. -->";
  return `${[`# ${title}`, note, ...blocks.filter(Boolean)].join("\n\n")}\n`;
}

/** Nothing, when there are no rows. */
export function table(head: string[], rows: string[][]): string {
  const line = (cells: string[]): string =>
    `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return rows.length > 0 ? [head, head.map(() => "---"), ...rows].map(line).join("\n") : "";
}

export function code(value: unknown): string {
  return `\`${typeof value === "string" ? value : JSON.stringify(value)}\``;
}

export function codes(values: readonly unknown[]): string {
  return values.map(code).join(", ");
}
