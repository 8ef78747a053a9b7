import type { Notice } from "@/server/contract/jobs";
import { inert, line } from "@/server/contract/wording";

type Text =
  { type: "plain_text"; text: string; emoji: false } | { type: "mrkdwn"; text: string; verbatim: true };
type Block = { type: "section"; text: Text } | { type: "context"; elements: Text[] };
export type SlackMessage = { text: string; blocks: Block[]; mrkdwn: false; unfurl_links: false };

// Slack refuses a text of over 3,000 characters, and an escape makes five of one.
const TEXT_LENGTH_MAX = 590;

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
export function toSlack({
  type,
  data: { project, title, agent, severity, asOf, url },
}: Notice): SlackMessage {
  const headline = toPlain(`${HAPPENINGS[type]}: ${title}`);
  const time = `${asOf.slice(0, 10)} ${asOf.slice(11, 19)} UTC`;
  const about = toPlain(line(`Project ${project}`, `Severity ${severity}`, time, agent && `Agent ${agent}`));
  const link = `<${escapeControls(url)}|Open in the workbench>`;
  return {
    // For notifications. Other chats that take this format show it too, and find mentions in any text.
    text: headline.text.replaceAll("@", "@\u200b"),
    mrkdwn: false,
    unfurl_links: false,
    blocks: [
      { type: "section", text: headline },
      { type: "context", elements: [about, { type: "mrkdwn", text: link, verbatim: true }] },
    ],
  };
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
