import { toMarkdown } from "@/cli/check/markdown";
import type { CheckResult } from "@/server/check/result";

const SHORTENED = "\n\nSome of it is left out here, for its length. `ewb check` shows it all.\n";

/** The report within so many bytes. It loses whole blocks, since text that is cut out of its code would be markup. */
export async function fitMarkdown(result: CheckResult, bytesMax: number, link?: string): Promise<string> {
  const footer = link ? `\n[Open it in the workbench](<${new URL(link).href}>)\n` : "";
  const whole = toMarkdown(result);
  if (Buffer.byteLength(whole + footer) <= bytesMax) return whole + footer;

  const { marked } = await import("marked");
  const blocks = marked
    .lexer(whole)
    .filter(({ type }) => type !== "space")
    .map(({ raw }) => `${raw.trimEnd()}\n\n`);
  // The last says which commits it is about.
  const ending = `${blocks.pop()?.trimEnd()}${SHORTENED}${footer}`;
  let room = bytesMax - Buffer.byteLength(ending);
  const kept = blocks.filter((block) => {
    const fits = Buffer.byteLength(block) <= room;
    if (fits) room -= Buffer.byteLength(block);
    return fits;
  });
  return room < 0 ? "" : kept.join("") + ending;
}
