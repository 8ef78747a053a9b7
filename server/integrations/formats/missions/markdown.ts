import { stripVTControlCharacters } from "node:util";
import { Lexer, type MarkedToken, type Tokens } from "marked";
import { parse } from "yaml";
import { squeezed } from "./values";

/** A heading and what follows it, up to the next heading. `path` holds the headings above it too. */
export type Section = { title: string; path: string[]; tokens: MarkedToken[] };

export type Markdown = {
  text: string;
  front: unknown;
  body: string;
  title: string | null;
  sections: Section[];
};

/** Without what an editor, a web page or a terminal leaves in a document. */
export function plainText(source: string): string {
  return stripVTControlCharacters(source).replace(/\r\n?/g, "\n").replaceAll("\u00a0", " ");
}

export function parseMarkdown(source: string): Markdown {
  const text = plainText(source);
  const [head = "", yaml] = /^\s*---[ \t]*\n([\s\S]*?)\n---[ \t]*(?:\n|$)/.exec(text) ?? [];
  const body = text.slice(head.length);
  const sections: Section[] = [{ title: "", path: [], tokens: [] }];
  const above: Tokens.Heading[] = [];
  for (const token of new Lexer().blockTokens(body) as MarkedToken[]) {
    if (token.type !== "heading") {
      sections.at(-1)?.tokens.push(token);
      continue;
    }
    while ((above.at(-1)?.depth ?? 0) >= token.depth) above.pop();
    above.push(token);
    sections.push({ title: bare(token.text), path: above.map((heading) => bare(heading.text)), tokens: [] });
  }
  return {
    text,
    front: yaml === undefined ? null : frontMatter(yaml),
    body,
    title: sections[1]?.title ?? null,
    sections,
  };
}

/** Real front matter has values with an unquoted colon, so lines that YAML refuses are quoted and tried again. */
function frontMatter(yaml: string): unknown {
  try {
    return parse(yaml, { logLevel: "error" });
  } catch {
    const quoted = yaml.replace(
      /^(\s*(?:[\w-]+:|-) +)([^\s"'[{].*: .*|[`@*].*)$/gm,
      (_, name, value) => name + JSON.stringify(value),
    );
    return parse(quoted, { logLevel: "error" });
  }
}

/** On one line, without emphasis marks. */
export function bare(text: string): string {
  return oneLine(text.replaceAll("**", ""));
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

export function sectionsNamed({ sections }: Markdown, title: RegExp): Section[] {
  return sections.filter((section) => title.test(section.title));
}

export function listItems(sections: Section[]): Tokens.ListItem[] {
  return sections.flatMap(({ tokens }) =>
    tokens.flatMap((token) => (token.type === "list" ? token.items : [])),
  );
}

/** The outermost bullets, each with the lines that it wraps onto. */
export function readBullets(sections: Section[]): string[] {
  return listItems(sections).map(({ text }) => oneLine(text));
}

/** Each row of each table, by its column's name in lower case and without spaces. */
export function readTableRows(sections: Section[]): Record<string, string>[] {
  const tables = sections.flatMap(({ tokens }) => tokens.filter((token) => token.type === "table"));
  return tables.flatMap(({ header, rows }) =>
    rows.map((row) =>
      Object.fromEntries(header.map(({ text }, at) => [squeezed(bare(text)), bare(row[at]?.text ?? "")])),
    ),
  );
}

/** The source of these sections, without their headings and code. */
export function readProse(sections: Section[]): string {
  const tokens = sections
    .flatMap((section) => section.tokens)
    .filter(({ type }) => type !== "code" && type !== "hr");
  return tokens
    .map(({ raw }) => raw.trim())
    .filter(Boolean)
    .join("\n\n");
}

export function fenced({ sections }: Markdown, language: RegExp): string[] {
  return sections.flatMap(({ tokens }) =>
    tokens.flatMap((token) => (token.type === "code" && language.test(token.lang ?? "") ? token.text : [])),
  );
}

/** The value after a label, be it bold, a bullet, a heading, a quotation or a table row. `names` is a pattern. */
export function label(text: string, names: string): string | null {
  const line = new RegExp(`^[ \\t>#*+|-]*(?:${names})[ \\t]*[:|][ \\t]*([^|\\n]*[^|\\s])`, "im");
  return line.exec(text.replace(/\*\*|`/g, ""))?.[1] ?? null;
}
