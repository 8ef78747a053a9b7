import type { ReviewFinding } from "@/server/contract/records/mission/checks";
import { groupBy } from "@/server/lib/collections";
import { type Mission, ratio } from "./mission";
import { nameSource, wording } from "./reviews";

export type Rate = { changed: number; total: number; rate: number | null };
export type Adoption = Rate & Record<"byPass" | "bySeverity" | "bySource", Record<string, Rate>>;

/** Of the findings whose fate is recorded, how many led to a change. Null when none is. */
export function measureAdoption(mission: Mission): Adoption | null {
  const dispositions = mission.review.filter(({ kind }) => kind === "disposition");
  const raised = new Map(
    mission.review
      .filter(({ kind }) => kind === "review")
      .flatMap(({ findings, round }) =>
        findings.map((finding) => [wording(finding), { ...finding, round }] as const),
      ),
  );
  const settled = dispositions.flatMap(({ findings }) =>
    findings.map((finding) => {
      const first = raised.get(wording(finding));
      const sources = finding.sources.length > 0 ? finding.sources : (first?.sources ?? []);
      return {
        ...finding,
        sources,
        severity: finding.severity ?? first?.severity ?? null,
        round: finding.round ?? first?.round ?? null,
      };
    }),
  );
  const findings = (settled.length > 0 ? settled : [...raised.values()]).filter(({ adoption }) => adoption);
  if (findings.length === 0) return null;
  const by = (nameOf: (finding: ReviewFinding) => string): Record<string, Rate> =>
    Object.fromEntries([...groupBy(findings, nameOf)].map(([name, group]) => [name, computeRate(group)]));
  return {
    ...computeRate(findings),
    byPass: by(({ round }) => String(round ?? "unstated")),
    bySeverity: by(({ severity }) => severity ?? "unstated"),
    bySource: by(nameSource),
  };
}

function computeRate(findings: ReviewFinding[]): Rate {
  const changed = findings.filter(({ adoption }) => adoption === "changed").length;
  return { changed, total: findings.length, rate: ratio(changed, findings.length) };
}
