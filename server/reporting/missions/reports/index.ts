import type { Block } from "@/server/contract/records/mission/document";
import type { ReportKind } from "@/server/contract/records/mission/lessons";
import { list, section, text } from "@/server/reporting/blocks";
import { compareClaims } from "@/server/rules/missions/claims";
import { computeSignals } from "@/server/rules/missions/signals";
import { briefing } from "./briefing";
import { collection } from "./collection";
import { health } from "./health";
import { type Basis, claimBlocks, type Report, when } from "./layout";
import { reflection } from "./reflection";
import { review } from "./review";
import { summary } from "./summary";

const REPORTS: Record<ReportKind, [title: string, compute: (basis: Basis) => Report<object>]> = {
  health: ["Health Report", health],
  briefing: ["Briefing", briefing],
  summary: ["Summary", summary],
  reflection: ["Reflection", reflection],
  review: ["Review Report", review],
  collection: ["Collection Report", collection],
};

export type FullReport = { title: string; values: Record<string, unknown>; blocks: Block[] };

export function buildReport(kind: ReportKind, request: Omit<Basis, "signals">): FullReport {
  const { mission, series, asOf } = request;
  const signals = computeSignals(series);
  const [title, compute] = REPORTS[kind];
  const { values, blocks } = compute({ ...request, signals });
  const claims = compareClaims(mission, signals).filter(({ report }) => report === kind);
  const unread = mission.head?.unread ?? [];
  return {
    title,
    values: {
      report: kind,
      mission: mission.key,
      timestamp: asOf,
      partial: unread.length > 0,
      ...values,
      claims,
      unread,
    },
    blocks: [
      text(`Mission ${mission.key}, as of ${when(asOf)}.`),
      ...section(
        "Partial: not everything could be read",
        list(unread.map(({ file, problem }) => `${file}: ${problem}`)),
      ),
      ...blocks,
      ...claimBlocks(claims),
    ],
  };
}
