import type { Draft } from "@/server/integrations/formats/missions/draft";
import {
  label,
  type Markdown,
  readProse,
  sectionsNamed,
} from "@/server/integrations/formats/missions/markdown";
import { readTime } from "@/server/integrations/formats/missions/values";

/** No two real reports are laid out alike, so each value is looked for by its label, wherever that stands. */
export function readReport(draft: Draft, file: string, page: Markdown): void {
  const said = (names: string): string => label(page.body, names) ?? "";
  const count = (names: string): number | undefined => {
    const digits = /^\W*(\d+)(?![\d-])/.exec(said(names))?.[1];
    return digits === undefined ? undefined : Number(digits);
  };
  const prose = (title: RegExp): string => readProse(sectionsNamed(page, title));
  const completed = "completed(?: tasks| phases)?|(?:tasks|phases) completed";
  const outOf = /^\W*\d+ ?(?:\/|of) ?(\d+)/.exec(said(completed))?.[1];
  const rate = /(\d+(?:\.\d+)?) ?(%)?/.exec(said("integrity(?:[ _]?(?:rate|score))?|verification[ _]?rate"));
  const allVerified = /\ball\b.{0,40}\b(verified|clear)\b/i.test(prose(/integrity/i));
  const noGaps = /^\W*(none|no gaps)\b/i.test(said("gaps(?: detected)?") || prose(/gaps/i));
  const gate = said("review[ _]?gate");
  const generatedAt = readTime(said("generated(?:[ _]?at)?"));
  const claims = {
    "tasks.total": count("total(?: tasks| phases)") ?? (outOf && Number(outOf)),
    "tasks.completed": count(completed),
    "tasks.in_progress": count("in progress"),
    "tasks.pending": count("pending"),
    gaps: noGaps ? 0 : count("gaps(?: detected)?"),
    integrity: rate ? Number(rate[1]) / (rate[2] ? 100 : 1) : allVerified ? 1 : undefined,
    approved: gate ? /^\W*(approved|pass)/i.test(gate) : undefined,
    confidence: /high|medium|low/i.exec(said("confidence"))?.[0].toLowerCase(),
    // A date alone does not say what the report can have seen.
    covers_until: /\d:\d/.test(said("generated(?:[ _]?at)?")) ? generatedAt : undefined,
  };
  const values = Object.entries(claims).flatMap(([name, value]) =>
    value === undefined || value === null ? [] : { name, value },
  );
  draft.add({
    type: "claim",
    key: "collection_report",
    file,
    at: generatedAt,
    report: "collection",
    values,
    payload: page.text,
  });
}
