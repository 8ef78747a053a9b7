import type { Level } from "@/db/schema/autonomy";
import type { Finding } from "@/db/schema/sentinel";
import type { ReasonCode } from "@/server/contract/reasons";
import { explain } from "@/server/contract/reasons";
import type { AttentionItem } from "@/server/contract/replies/findings";
import { cohortName, percent } from "@/server/contract/wording";
import { distinct } from "@/server/lib/collections";
import { formatTime, type Micros } from "@/server/lib/time";
import { findingItem } from "@/server/reporting/findings/list";
import type { ProjectState } from "@/server/rules/autonomy/authority";
import { capsCovering, explainCaps } from "@/server/rules/autonomy/authority";
import { levelBar } from "@/server/rules/autonomy/bars";
import { listFindingReasons, stateAt } from "@/server/rules/sentinel/finding";
import type { AttentionRow } from "./row";
import { toRow } from "./row";

/** A revocation stands for the critical findings that caused it. */
export function cohortRow(level: Level, causes: Finding[], projectState: ProjectState): AttentionRow {
  const { id, project, revision, decision, changedAt } = level;
  const { now: asOf } = projectState;
  const holds = explainCaps(capsCovering(decision.cohort, projectState), decision.proposed ?? 0);
  const said = decision.revoked ? revocation(level, causes, asOf) : proposal(level, holds);
  const cause = causes.find(({ subjectId }) => subjectId === decision.revoked?.attemptId) ?? causes[0];
  return toRow({
    item: {
      id,
      project,
      revision,
      reasons: distinct([
        ...holds,
        ...decision.reasons,
        ...(cause ? listFindingReasons(cause, asOf) : []),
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
  });
}

type Said = Pick<AttentionItem, "severity" | "status" | "title" | "detail">;

function revocation({ decision: { cohort, revoked } }: Level, causes: Finding[], asOf: Micros): Said {
  const why =
    revoked?.code === "critical_break"
      ? `Its change broke the critical goal “${revoked.about}”.`
      : [explain(revoked?.code ?? "revoked").text, revoked?.about].filter(Boolean).join(" ");
  const suppressed = causes.filter((finding) => stateAt(finding, asOf) === "suppressed").length;
  const several =
    causes.length > 1
      ? `${causes.length} incidents are open${suppressed > 0 ? `, ${suppressed} suppressed` : ""}. `
      : "";
  const ready = causes.length === 0 && revoked?.attemptId ? " The cause is resolved: it can requalify." : "";
  return {
    severity: "critical",
    status: "revoked",
    title: `${cohortName(cohort)} lost its autonomy`,
    detail: `${several}${why}${ready}`,
  };
}

function proposal({ decision: { cohort, proposed, counts, thresholds } }: Level, [hold]: ReasonCode[]): Said {
  const bar = levelBar(proposed ?? 0, thresholds);
  return {
    severity: "medium",
    status: "approval",
    title: `${cohortName(cohort)} ${hold ? `is ${hold}, and ` : ""}has earned level ${proposed}`,
    detail: `${hold ? `${explain(hold).text} ` : ""}${counts.passed} of ${counts.included} verified when proposed; the lower bound was ${percent(counts.lowerBound ?? 0)}, the bar ${percent(bar)}.`,
  };
}
