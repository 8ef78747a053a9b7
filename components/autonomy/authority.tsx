import type { ReactNode } from "react";
import { ItemLink } from "@/components/item-link";
import { Facts, Part } from "@/components/pane/pane";
import type { Scene } from "@/components/scene";
import { Status } from "@/components/status";
import type { CohortDetail } from "@/server/contract/replies/cohorts";
import type { AdmissionDecision } from "@/server/contract/requests/action";
import { LEVEL_MEANINGS, line, percent } from "@/server/contract/wording";
import { groupBy } from "@/server/lib/collections";
import { capReach } from "./cohort-actions";

type Props = { scene: Scene; cohort: CohortDetail; admission: AdmissionDecision[] | null };

/** Maximum, earned level, restrictions and admission, each on its own. */
export function Authority({ scene, cohort, admission }: Props): ReactNode {
  const { maximum, caps, earned, previous, probation, restrictions, ceiling } = cohort.autonomy;
  const { next } = cohort;
  const cap = caps.find(({ level }) => level === maximum);
  const { historical } = scene.snapshot;
  return (
    <Part title={historical ? "Authority then" : "Authority"}>
      <Facts
        of={{
          Maximum: `Level ${maximum}, ${cap ? `${cap.level === 0 ? "paused" : "capped"} by ${cap.by} for ${capReach(cap)}${cap.reason ? `: “${cap.reason}”` : ""}` : "the policy's"}`,
          Earned: (
            <>
              <strong>Level {earned}</strong>
              {line(
                previous === null ? " " : `, was ${previous}`,
                probation && "on probation",
                `policy v${cohort.policy.version}`,
              )}
            </>
          ),
          Restrictions:
            restrictions.length === 0
              ? "None"
              : restrictions.map(({ code, level, text, subject }) => (
                  <div key={`${code}/${subject}`}>
                    Level {level}:{" "}
                    {subject ? (
                      <ItemLink
                        scene={scene}
                        kind={subject.startsWith("coh_") ? "cohort" : "finding"}
                        id={subject}
                      >
                        {cohort.findings.find(({ id }) => id === subject)?.title ?? text}
                      </ItemLink>
                    ) : (
                      text
                    )}
                  </div>
                )),
          Ceiling: (
            <>
              <strong>Level {ceiling}</strong>: {LEVEL_MEANINGS[ceiling]}
            </>
          ),
          "Admission now": admission && <Answers admission={admission} />,
          "Next level": next && `Level ${next.level} needs a lower bound of ${percent(next.bar)}`,
          Reasons: cohort.reasons.map(({ text }) => text).join(" "),
        }}
      />
      <p className="muted">
        {historical
          ? "The past has no actions and no admission."
          : "A ceiling is not permission. Each request is checked again."}
      </p>
    </Part>
  );
}

function Answers({ admission }: { admission: AdmissionDecision[] }): ReactNode {
  return [...groupBy(admission.entries(), ([, decision]) => decision)].map(([decision, levels]) => (
    <div key={decision}>
      <Status status={decision} quiet /> at {levelWords(levels.map(([level]) => level))}
    </div>
  ));
}

function levelWords(levels: number[]): string {
  const [first = 0] = levels;
  const unbroken = levels.length > 2 && levels.at(-1) === first + levels.length - 1;
  return `level${levels.length > 1 ? "s" : ""} ${unbroken ? `${first} to ${levels.at(-1)}` : levels.join(", ")}`;
}
