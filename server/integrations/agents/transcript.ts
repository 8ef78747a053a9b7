import type { Tokens } from "@/server/contract/records/attempt";
import type { Adapter, Fields, Line, ToolUse } from "./adapter";

/** What a tool's own lines say of some stretch of work. None of it is a prompt or a reply. */
export type Transcript = {
  /** The one that replied last. */
  model?: string;
  tokens?: Tokens;
  uses: ToolUse[];
  refused: ToolUse[];
  /** What the conversation had cost before. */
  earlierCostUsd?: number;
};

/** The stretch begins with the first line that is dated `sinceMs` or later. */
export function summarizeTranscript(adapter: Adapter, lines: Fields[], sinceMs = 0): Transcript {
  const start =
    sinceMs === 0 ? 0 : lines.findIndex(({ timestamp }) => Date.parse(String(timestamp)) >= sinceMs);
  const read = (part: Fields[]): Line[] => part.flatMap((line) => adapter.readLine(line) ?? []);
  const [before, since] = start < 0 ? [lines, []] : [lines.slice(0, start), lines.slice(start)];
  const said = read(since);
  const counted = lastOfEach(said).flatMap(({ tokens }) => tokens ?? []);
  const total = (kind: keyof Tokens): number => counted.reduce((sum, tokens) => sum + tokens[kind], 0);
  return {
    model: said.findLast(({ model }) => model)?.model,
    tokens:
      counted.length > 0
        ? { input: total("input"), cached: total("cached"), output: total("output") }
        : undefined,
    uses: lastOfEach(said.flatMap(({ uses = [] }) => uses)),
    refused: lastOfEach(said.flatMap(({ refused = [] }) => refused)),
    earlierCostUsd: read(before).findLast(({ costUsd }) => costUsd !== undefined)?.costUsd,
  };
}

/** A reply is written again as it grows. */
function lastOfEach<Item extends { id?: string }>(items: Item[]): Item[] {
  return [...new Map(items.map((item, at) => [item.id ?? at, item])).values()];
}
