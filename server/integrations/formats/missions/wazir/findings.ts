import type { Disposition } from "@/server/contract/records/mission/checks";
import type { Found } from "@/server/integrations/formats/missions/draft";
import {
  bare,
  label,
  listItems,
  readProse,
  readTableRows,
  type Section,
} from "@/server/integrations/formats/missions/markdown";
import { severityOf, vocabulary } from "@/server/integrations/formats/missions/values";
import { distinct } from "@/server/lib/collections";

// Only the JSON files have a schema. A finding in Markdown may be a bullet, a line, a heading or a table row.

export type Finding = NonNullable<Found<"review">["findings"]>[number];

const LEVEL = "critical|high|medium|low|blocking|non-blocking|warning|note|P[0-3]";
const FATE =
  "resolved|fixed|accepted|user-accepted|dismissed|dropped|escalated|open|changed|documented|ignored|deferred";
const SOURCE = /\[(internal|wazir|codex|gemini|both)\]/gi;
const NUMBER = /^(?:finding |#)?([A-Z]{1,3}-?\d+|\d+)(?:[.):]| [—–-]| (?=[[(]))\s*/i;
const LEADING_LEVEL = new RegExp(
  `^(?:[[(](${LEVEL})[\\])]|(${LEVEL})(?=\\s*[:—–|]|\\s+-\\s))[\\s:—–|-]*`,
  "i",
);
const SHOUTED_LEVEL = /^(CRITICAL|HIGH|MEDIUM|LOW|BLOCKING|WARNING|NOTE)\s+/;
const TAGGED_LEVEL = new RegExp(`\\s?(?:[[(](${LEVEL})[\\])]|\\bseverity: (${LEVEL})\\b)`, "i");
const TAGGED_FATE = new RegExp(
  `\\s?(?:[[(](${FATE})\\b[^\\])]{0,80}[\\])]|\\b(?:status|disposition|resolution|outcome): (${FATE})\\b.*|(?:[—–→:]|->| -) (${FATE})(?: (?:in|by|as) .*)?\\.?$)`,
  "i",
);
const LEVEL_HEADING = new RegExp(`^\\W*(${LEVEL})s?(?: (?:findings|issues|severity))?(?: \\(\\d+\\))?$`, "i");
const NOTHING = /^(?:\d+|none\b.*|n\/a|no (?:\S+ ){0,2}(?:findings?|issues?|concerns?|residuals?)\b.*)?\.?$/i;

const dispositionOf = vocabulary<Disposition>({
  open: "",
  resolved: "fixed changed addressed",
  accepted: "user-accepted",
  dismissed: "dropped",
  escalated: "",
});
const adoptionOf = vocabulary({ changed: "fixed code_change adopted", documented: "deferred", ignored: "" });

function sourcesIn(text: string): string[] {
  const tags = [...text.matchAll(SOURCE)].map(([, tag = ""]) =>
    tag.toLowerCase().replace("wazir", "internal"),
  );
  return distinct(tags);
}

function first(pattern: RegExp, text: string): string | undefined {
  return pattern.exec(text)?.slice(1).find(Boolean);
}

/** `rest` is what stands under the line, where its labels may be. */
function findingFrom(line: string, rest = "", level?: string): Finding | null {
  const title = /^\*\*([^*]{24,})\*\*/.exec(line)?.[1];
  const whole = bare(line);
  let text = bare(title ?? line)
    .replace(SOURCE, "")
    .trim();
  const key = first(NUMBER, text);
  text = text.replace(NUMBER, "");
  const stated =
    first(LEADING_LEVEL, text) ??
    first(SHOUTED_LEVEL, text) ??
    first(TAGGED_LEVEL, whole) ??
    label(rest, "severity") ??
    level;
  const fate = first(TAGGED_FATE, whole) ?? label(rest, "status|disposition|resolution|outcome");
  const summary = [LEADING_LEVEL, SHOUTED_LEVEL, TAGGED_LEVEL, TAGGED_FATE]
    .reduce((left, tag) => left.replace(tag, ""), text)
    .replace(/^[\s:—–-]+/, "")
    .trim();
  if (NOTHING.test(summary)) return null;
  return {
    key,
    summary,
    stated,
    severity: severityOf(stated),
    sources: sourcesIn(`${whole} [${label(rest, "source")?.replace(/[[\]]/g, "")}]`),
    status: dispositionOf(fate) ?? "open",
    adoption: adoptionOf(fate),
  };
}

function findingInRow(row: Record<string, string>): Finding | null {
  const cell = (...names: string[]): string | undefined => names.map((name) => row[name]).find(Boolean);
  const summary =
    cell("finding", "description", "title", "summary", "issue", "concern", "residual") ?? cell("id");
  if (!summary || NOTHING.test(summary)) return null;
  const fates = ["status", "disposition", "resolution", "outcome", "action", "adoption", "result"].map(
    (name) => row[name],
  );
  const adopted = /^(yes|no)\b/i.exec(cell("adopted", "codechange") ?? "")?.[0].toLowerCase();
  return {
    key: cell("id", "#"),
    summary: summary.replace(SOURCE, "").trim(),
    stated: row.severity,
    severity: severityOf(row.severity),
    sources: sourcesIn(`${summary} [${row.source?.replace(/[[\]]/g, "")}]`),
    status: fates.map(dispositionOf).find(Boolean) ?? "open",
    adoption: fates.map(adoptionOf).find(Boolean) ?? (adopted && (adopted === "yes" ? "changed" : "ignored")),
    round: Number(/\d+/.exec(row.pass ?? "")?.[0]) || null,
    dimension: row.dimension,
  };
}

/** With `every`, each bullet and row is one, whether or not it names a severity. */
export function findingsIn(sections: Section[], every = false): Finding[] {
  return sections.flatMap((section) => {
    const level = section.path.map((title) => first(LEVEL_HEADING, title)).findLast(Boolean);
    const fate = /^(resolved|fixed|accepted|dropped|dismissed|changed|documented|ignored)\b/i.exec(
      section.title,
    )?.[1];
    const round =
      Number(section.path.map((title) => /^pass (\d+)/i.exec(title)?.[1]).findLast(Boolean)) || null;
    const prose = readProse([section]);
    const own =
      section.path.length > 1 && !LEVEL_HEADING.test(section.title)
        ? findingFrom(section.title, prose, level)
        : null;
    if (own?.severity && (own.stated !== level || LEVEL_HEADING.test(section.path.at(-2) ?? "")))
      return [own];
    const listed = every || /^(?:\w+ )?(findings|issues)\b/i.test(section.title);
    const bullets = listItems([section]).map(({ text, checked }) => {
      const [line = "", ...rest] = text.replace(/^\[[ x]\] /i, "").split(/\n(?=\s*(?:[-*] |\**\w+:))/);
      const finding = findingFrom(line, rest.join("\n"), level);
      return finding && checked ? { ...finding, status: "resolved" } : finding;
    });
    const lines = section.tokens.flatMap((token) =>
      token.type === "paragraph" ? token.text.split("\n") : [],
    );
    const found = [
      ...distinct([...bullets, ...readTableRows([section]).map(findingInRow)]).filter(
        ({ severity }) => severity || listed,
      ),
      ...distinct(lines.filter((line) => !/^\W*note:/i.test(line)).map((line) => findingFrom(line))).filter(
        ({ severity }) => severity,
      ),
    ];
    return found.map((finding) => ({
      ...finding,
      round: finding.round ?? round,
      status: finding.status === "open" ? (dispositionOf(fate) ?? "open") : finding.status,
      adoption: finding.adoption ?? adoptionOf(fate),
    }));
  });
}
