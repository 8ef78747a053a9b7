import type { ReactNode } from "react";
import { joined } from "@/components/item-link";
import { Link } from "@/components/link";
import { Facts, Part } from "@/components/pane/pane";
import { RateWithBar } from "@/components/pictures/interval-bar";
import { paths, type Scene } from "@/components/scene";
import { type Measure, OUTCOME_CLASSES } from "@/server/contract/outcome";
import type { CohortDetail } from "@/server/contract/replies/cohorts";
import { costWords, durationWords, words } from "@/server/contract/wording";

const MEASURE_NAMES: Record<Exclude<Measure, "followed">, string> = {
  passedInTheEnd: "passed in the end",
  neededRetry: "needed a retry",
  accepted: "accepted by a person",
  rejected: "rejected",
  rolledBack: "rolled back",
  overridden: "overridden",
  blockedByPolicy: "blocked by policy",
  falselyDone: "wrongly called done",
  sentBack: "sent back by a check",
};

type Props = { scene: Scene; cohort: CohortDetail };

/** Every number links to the attempts that it counts. */
export function Reliability({ scene, cohort }: Props): ReactNode {
  const { id, window, sinceRequalified, criticalEvents, costUsd, durationMs, windowDays } = cohort;
  const median = (text: string, { median, unknown }: typeof costUsd): string | false =>
    window.included > 0 &&
    (median === null ? "Not reported" : `${text} median${unknown > 0 ? `; ${unknown} unknown` : ""}`);
  return (
    <>
      {sinceRequalified && (
        <Part title="Since it was requalified, which is what counts towards a level">
          <Facts
            of={{
              "Verified passes": (
                <RateWithBar
                  rate={sinceRequalified}
                  minDecided={cohort.minDecided}
                  bar={cohort.autonomy.nextBar}
                />
              ),
            }}
          />
        </Part>
      )}
      <Part
        title={`Reliability: the latest 100 outcomes of ${windowDays} days${sinceRequalified ? ", with those from before" : ""}`}
      >
        <Facts
          of={{
            ...drawCounts(scene, cohort, "window"),
            Cost: median(costWords(costUsd.median), costUsd),
            Duration: median(durationWords(durationMs.median), durationMs),
          }}
        />
      </Part>
      <Part title="All time">
        <Facts
          of={{
            ...(window.included > 0 && total(window) === total(cohort.allTime)
              ? { Outcomes: "The same as in the window" }
              : drawCounts(scene, cohort, "allTime")),
            "Critical events":
              criticalEvents === 0 ? (
                "None"
              ) : (
                <Link
                  className="bad"
                  href={paths.view(scene, "verification", { cohort: id, severity: "critical" })}
                >
                  <strong>{criticalEvents}</strong>, whatever the rate
                </Link>
              ),
          }}
        />
      </Part>
    </>
  );
}

function total({ included, excluded }: CohortDetail["window"]): number {
  return Object.values(excluded).reduce((sum, count) => sum + count, included);
}

function drawCounts(
  scene: Scene,
  cohort: CohortDetail,
  span: "window" | "allTime",
): Record<string, ReactNode> {
  const rate = cohort[span];
  const link = (outcome: string, text: string): ReactNode => (
    <Link
      key={text}
      href={paths.view(scene, "verification", {
        cohort: cohort.id,
        outcome,
        span: span === "window" ? span : null,
      })}
    >
      {text}
    </Link>
  );
  const measures = cohort.measures[span];
  return {
    "Verified passes": (
      <RateWithBar
        rate={rate}
        minDecided={cohort.minDecided}
        bar={span === "window" && !cohort.sinceRequalified ? cohort.autonomy.nextBar : null}
        link={(count) => link("included", count)}
      />
    ),
    Classes: joined(
      OUTCOME_CLASSES.map((name) => rate[name] > 0 && link(name, `${rate[name]} ${words(name)}`)),
    ),
    Passes:
      rate.proven + rate.weak > 0 &&
      `${rate.proven} proven by a test; ${rate.weak} weak, with no test or person speaking for them`,
    Excluded: joined(
      Object.entries(rate.excluded).map(([reason, count]) =>
        link("excluded", `${count} for ${words(reason)}`),
      ),
    ),
    Also: joined(
      Object.entries(MEASURE_NAMES).map(([name, said]) => {
        const count = measures[name as Measure];
        return (
          count > 0 &&
          link(name, `${count} of ${name === "sentBack" ? measures.followed : rate.included} ${said}`)
        );
      }),
    ),
  };
}
