import { unreadable } from "@/server/integrations/formats/reading";

/** What a report says of one line. Of several words on a line, the highest stands. */
export const MARKS = { idle: 0, missed: 1, ran: 2 } as const;

const LINE_MAX = 1_000_000;
// A line's number costs that many bytes, so a short report could otherwise ask for any amount of memory.
const LINES_MAX = 256 * LINE_MAX;

export class CoverageReport {
  /** By the name that the report gives a file, a mark at the index of each line's number. */
  readonly files = new Map<string, Uint8Array>();
  /** The folders that the report says its files lie in. */
  readonly sources: string[] = [];
  private size = 0;

  constructor(readonly path: string) {}

  /** A file may be named with no line that can run. */
  name(file: string): Uint8Array {
    const marks = this.files.get(file) ?? new Uint8Array(0);
    this.files.set(file, marks);
    return marks;
  }

  mark(file: string, line: number, hits: number): void {
    let marks = this.files.get(file) ?? this.name(file);
    if (line >= marks.length) {
      const longer = Math.min(LINE_MAX + 1, Math.max(line + 1, 2 * marks.length));
      this.size += longer - marks.length;
      if (line > LINE_MAX || this.size > LINES_MAX)
        throw unreadable(this.path, "it names more lines than can be read. Leave generated files out of it.");
      marks = joinMarks(marks, new Uint8Array(longer));
      this.files.set(file, marks);
    }
    marks[line] = Math.max(marks[line] ?? 0, hits > 0 ? MARKS.ran : MARKS.missed);
  }
}

export function joinMarks(one: Uint8Array, other: Uint8Array): Uint8Array {
  const [short, long] = one.length < other.length ? [one, other] : [other, one];
  const joined = long.slice();
  for (let line = 0; line < short.length; line++)
    joined[line] = Math.max(joined[line] ?? 0, short[line] ?? 0);
  return joined;
}
