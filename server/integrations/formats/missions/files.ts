import { parse as parseYaml } from "yaml";
import type * as z from "zod";
import { parseInput, parseJson } from "@/server/contract/parse";
import { decodeText } from "@/server/integrations/formats/reading";
import type { Folder } from "./folder";
import { type Markdown, parseMarkdown, plainText } from "./markdown";

// These are parsed whole, and no tool writes one near this size.
const DOCUMENT_BYTES_MAX = 4 * 2 ** 20;

/** Reads files, and keeps a note of each that it cannot, so that one bad file stops nothing. */
export class Files {
  readonly unread: { file: string; problem: string }[] = [];

  constructor(readonly folder: Folder) {}

  attempt<Value>(file: string, read: () => Value): Value | null {
    try {
      return read();
    } catch (error) {
      const [problem = ""] = (error as Error).message.replace(`${file}: `, "").split("\n");
      this.unread.push({ file, problem: problem.replace(/[.:]?$/, ".") });
      return null;
    }
  }

  /** Null for a file that is absent, or unreadable. */
  text<Value>(file: string, read: (text: string) => Value, limit?: number): Value | null {
    if (!this.folder.has(file) && !this.folder.lists(file)) return null;
    return this.attempt(file, () => read(decodeText({ path: file, bytes: this.folder.bytes(file, limit) })));
  }

  json<Schema extends z.ZodType>(file: string, schema: Schema): z.output<Schema> | null {
    return this.text(file, (text) => parseInput(schema, parseJson(text)));
  }

  yaml<Schema extends z.ZodType>(file: string, schema: Schema): z.output<Schema> | null {
    return this.text(
      file,
      (text) => parseInput(schema, parseYaml(plainText(filled(text)), { logLevel: "error" })),
      DOCUMENT_BYTES_MAX,
    );
  }

  markdown<Value = Markdown>(
    file: string,
    read: (page: Markdown) => Value = (page) => page as Value,
  ): Value | null {
    return this.text(file, (text) => read(parseMarkdown(filled(text))), DOCUMENT_BYTES_MAX);
  }

  /** One JSON value a line. A bad line is named, and the others are read. */
  lines<Schema extends z.ZodType>(file: string, schema: Schema): z.output<Schema>[] | null {
    return this.text(file, (text) => {
      const faults: string[] = [];
      const values = text.split(/\r\n?|\n/).flatMap((line, index) => {
        try {
          return line.trim() ? [parseInput(schema, parseJson(line))] : [];
        } catch (error) {
          faults.push(`line ${index + 1}: ${(error as Error).message}`);
          return [];
        }
      });
      const [first, ...more] = faults;
      if (first)
        this.unread.push({
          file,
          problem: first + (more.length > 0 ? ` Further bad lines: ${more.length}.` : ""),
        });
      return values;
    });
  }
}

/** An empty document is a write that failed or is under way, and must not pass for one with nothing to report. */
function filled(text: string): string {
  if (text.trim() === "") throw new Error("the file is empty");
  return text;
}
