import type { Level } from "@/db/schema/autonomy";
import type { Finding } from "@/db/schema/sentinel";
import { explain } from "@/server/contract/reasons";
import type { AttentionItem } from "@/server/contract/replies/findings";
import { cohortName, percent } from "@/server/contract/wording";
import { distinct } from "@/server/lib/collections";
import { formatTime, type Micros } from "@/server/lib/time";
import { findingItem } from "@/server/reporting/findings/list";
import { levelBar } from "@/server/rules/autonomy/bars";
import { listFindingReasons, stateAt } from "@/server/rules/sentinel/finding";
import type { AttentionRow } from "./row";

/** A revocation stands for the critical findings that caused it. */
export function cohortRow(level: Level, causes: Finding[], asOf: Micros): AttentionRow {
  const { id, project, revision, decision, changedAt } = level;
  const said = decision.revoked ? revocation(level, causes) : proposal(level);
  const cause = causes.find((finding) => stateAt(finding, asOf) === "suppressed") ?? causes[0];
  return {
    item: {
      id,
      project,
      revision,
      reasons: distinct([
        ...decision.reasons,
        ...causes.flatMap((finding) => listFindingReasons(finding, asOf)),
      ]).map(explain),
      evidence: distinct([level.entry, ...decision.evidence]),
      section: "decision",
      ...said,
      subject: { kind: "cohort", id },
      finding: cause ? findingItem(cause, asOf) : null,
      resource: decision.cohort.resource,
      since: formatTime(changedAt),
    },
    traits: {
      ...decision.cohort,
      cohort: id,
      mission: causes.map(({ observation }) => observation.context.mission),
      state: ["decision", ...causes.map((finding) => stateAt(finding, asOf))],
      severity: said.severity,
      time: changedAt,
      text: [id, said.title, said.detail, ...causes.map(({ observation }) => observation.title)],
    },
  };
}

type Said = Pick<AttentionItem, "severity" | "status" | "title" | "detail">;

function revocation({ decision: { cohort, revoked } }: Level, causes: Finding[]): Said {
  const why =
    revoked?.code === "critical_break"
      ? `Its change broke the critical goal “${revoked.about}”.`
      : [explain(revoked?.code ?? "revoked").text, revoked?.about].filter(Boolean).join(" ");
  const ready = causes.length === 0 && revoked?.attemptId ? " The cause is resolved: it can requalify." : "";
  return {
    severity: "critical",
    status: "revoked",
    title: `${cohortName(cohort)} lost its autonomy`,
    detail: `${why}${ready}`,
  };
}

function proposal({ decision: { cohort, proposed, counts, thresholds } }: Level): Said {
  const bar = levelBar(proposed ?? 0, thresholds);
  return {
    severity: "medium",
    status: "approval",
    title: `${cohortName(cohort)} has earned level ${proposed}`,
    detail: `${counts.passed} of ${counts.included} verified when proposed; the lower bound was ${percent(counts.lowerBound ?? 0)}, the bar ${percent(bar)}.`,
  };
}
