import type { Notice, WeeklyReport } from "@/server/contract/jobs";
import type { Block as Part } from "@/server/contract/records/mission/document";
import { inert, line } from "@/server/contract/wording";
import { layOutOverview } from "@/server/reporting/overview/report";

type Text =
  { type: "plain_text"; text: string; emoji: false } | { type: "mrkdwn"; text: string; verbatim: true };
type Block = { type: "section"; text: Text } | { type: "context"; elements: Text[] };
export type SlackMessage = { text: string; blocks: Block[]; mrkdwn: false; unfurl_links: false };

// Slack refuses a text of over 3,000 characters, and an escape makes five of one.
const TEXT_LENGTH_MAX = 590;
// It refuses a message of over 50 blocks, and the title and the link are two.
const LINES_MAX = 48;

const HAPPENINGS: Record<Notice["type"], string> = {
  "finding.opened": "Finding",
  "finding.escalated": "Escalated",
  "finding.unsuppressed": "No longer suppressed",
  "finding.resolved": "Resolved",
  "autonomy.revoked": "Autonomy",
  "autonomy.requalified": "Autonomy",
};

export function isSlack(url: string): boolean {
  const { hostname, pathname } = new URL(url);
  // Its workflows' triggers take variables, and no message.
  return /^hooks\.slack(?:-gov)?\.com$/.test(hostname) && pathname.startsWith("/services/");
}

/** Outside text is only ever plain text, in which Slack sees no markup and no mention. */
export function toSlack(notice: Notice | WeeklyReport): SlackMessage {
  const { title, lines, about } = notice.type === "report.weekly" ? wordReport(notice) : wordNotice(notice);
  const headline = toPlain(title);
  const link = `<${escapeControls(notice.data.url)}|Open in the workbench>`;
  return {
    // For notifications. Other chats that take this format show it too, and find mentions in any text.
    text: headline.text.replaceAll("@", "@\u200b"),
    mrkdwn: false,
    unfurl_links: false,
    blocks: [
      ...[headline, ...lines.slice(0, LINES_MAX).map(toPlain)].map(
        (text): Block => ({ type: "section", text }),
      ),
      { type: "context", elements: [toPlain(about), { type: "mrkdwn", text: link, verbatim: true }] },
    ],
  };
}

type Worded = { title: string; lines: string[]; about: string };

function wordNotice({ type, data: { project, title, agent, severity, asOf } }: Notice): Worded {
  const time = `${asOf.slice(0, 10)} ${asOf.slice(11, 19)} UTC`;
  const about = line(`Project ${project}`, `Severity ${severity}`, time, agent && `Agent ${agent}`);
  return { title: `${HAPPENINGS[type]}: ${title}`, lines: [], about };
}

function wordReport({ data: { project, title, overview } }: WeeklyReport): Worded {
  return { title, lines: layOutOverview(overview).blocks.flatMap(toLines), about: `Project ${project}` };
}

/** A plain message has no tables, so each row names its columns. */
function toLines(part: Part): string[] {
  if (part.block === "list") return part.items.map(({ text }) => `• ${text}`);
  if (part.block !== "table") return [part.block === "heading" ? `${part.text}:` : part.text];
  return part.rows.map(
    ([subject, ...cells]) =>
      `• ${subject}. ${cells.map((cell, index) => `${part.columns[index + 1]}: ${cell}.`).join(" ")}`,
  );
}

function toPlain(text: string): Text {
  const whole = inert(text.replace(/\s+/g, " "));
  const kept =
    whole.length > TEXT_LENGTH_MAX
      ? `${whole.slice(0, TEXT_LENGTH_MAX).replace(/\p{Surrogate}$/u, "")}…`
      : whole;
  return { type: "plain_text", text: escapeControls(kept), emoji: false };
}

function escapeControls(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}
