import type { Queries } from "@/db/database";
import { levels } from "@/db/schema/autonomy";
import type { Webhook } from "@/db/schema/jobs";
import { findings } from "@/db/schema/sentinel";
import type { Notice } from "@/server/contract/jobs";
import { cohortName } from "@/server/contract/wording";
import { rowAt } from "@/server/ledger/state";
import { formatTime } from "@/server/lib/time";
import type { Entry, EntryType } from "@/server/rules/entry";
import { stateAt } from "@/server/rules/sentinel/finding";

export const NEWS_TYPES: EntryType[] = [
  "finding.opened",
  "finding.escalated",
  "finding.unsuppressed",
  "finding.resolved",
  "finding.remediated",
  "autonomy.decided",
];

type News = Pick<Notice, "type"> & Pick<Notice["data"], "title" | "agent" | "severity" | "state">;

export function linkBase({ workbenchUrl }: Webhook): string {
  return process.env.AUTH_URL?.replace(/\/+$/, "") || workbenchUrl;
}

/** What an entry has to tell, if anything. Its link opens the subject as it is now. */
export async function buildNotice(tx: Queries, entry: Entry, workbenchUrl: string): Promise<Notice | null> {
  const isDecision = entry.type === "autonomy.decided";
  const news = await (isDecision ? cohortNews(tx, entry) : findingNews(tx, entry));
  if (!news) return null;
  const { type, ...said } = news;
  const { project, subject: id } = entry;
  const asOf = formatTime(entry.position);
  const url = `${workbenchUrl}/${isDecision ? "autonomy" : "findings"}/${id}`;
  return {
    type,
    timestamp: asOf,
    data: { project, subject: { kind: isDecision ? "cohort" : "finding", id }, ...said, asOf, url },
  };
}

async function cohortNews(
  tx: Queries,
  { subject, position, body }: Entry<"autonomy.decided">,
): Promise<News | null> {
  const name = cohortName(body.cohort);
  if (body.kind === "requalification") {
    return {
      type: "autonomy.requalified",
      title: `${name} is requalified`,
      agent: name,
      severity: "critical",
      state: "requalified",
    };
  }
  if (body.kind !== "revoke") return null;
  const before = await rowAt({ tx, watermark: position - 1 }, levels, subject);
  return before?.decision.revoked
    ? null
    : {
        type: "autonomy.revoked",
        title: `${name} is revoked`,
        agent: name,
        severity: "critical",
        state: "revoked",
      };
}

/** Whoever heard of a finding hears of its end, unless it was suppressed. */
async function findingNews(tx: Queries, { type, subject, position }: Entry): Promise<News | null> {
  const finding = await rowAt({ tx, watermark: position }, findings, subject);
  if (!finding) return null;
  const { severity, observation } = finding;
  const { agent, model = null } = observation.context;
  const said = {
    title: observation.title,
    agent: agent ? cohortName({ agent, model }) : null,
    severity,
    state: stateAt(finding, position),
  };
  const grave = (severity === "critical" || severity === "high") && !observation.quiet;
  if (type === "finding.opened") return grave ? { type, ...said } : null;
  if (type === "finding.escalated") return { type, ...said };
  const wasHeard = grave || finding.escalatedAt !== null;
  if (type === "finding.unsuppressed") return wasHeard ? { type, ...said } : null;
  const before = await rowAt({ tx, watermark: position - 1 }, findings, subject);
  const suppressed = before && stateAt(before, position) === "suppressed";
  return wasHeard && !suppressed ? { type: "finding.resolved", ...said } : null;
}
