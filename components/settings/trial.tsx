import type { ReactNode } from "react";
import { Focused } from "@/components/actions/focused";
import { AndMore } from "@/components/and-more";
import { ItemLink } from "@/components/item-link";
import { Part } from "@/components/pane/pane";
import type { Scene } from "@/components/scene";
import { type Column, Table } from "@/components/table/table";
import { Ago } from "@/components/time";
import type { Both, TrialReply, TriedCohort } from "@/server/contract/replies/policies";
import {
  APPROVAL_KINDS,
  differenceWords,
  earnedWords,
  setUpName,
  summarizeTrial,
} from "@/server/contract/trial-wording";
import { formatCount } from "@/server/contract/wording";
import { shortDate } from "@/server/lib/zone";
import { Change } from "./policy-change";

const COHORTS_SHOWN = 50;
const DIFFERENCES_SHOWN = 3;

const COUNTS: Column<Both & { id: string }>[] = [
  { header: "Kind", kind: "subject", cell: ({ id }) => id },
  { header: "Actual", kind: "figure", cell: ({ actual }) => formatCount(actual) },
  { header: "Tried", kind: "figure", cell: ({ tried }) => formatCount(tried) },
];

export function Trial({ scene, trial }: { scene: Scene; trial: TrialReply }): ReactNode {
  const { ifSaved, approvals, failures, limits } = trial;
  const differing = trial.cohorts.filter(({ differences }) => differences.length > 0);
  const counts = Object.entries(APPROVAL_KINDS).map(([kind, id]) => ({
    id,
    ...approvals[kind as keyof typeof APPROVAL_KINDS],
  }));
  return (
    <div className="trial stack">
      <Focused key={trial.snapshot.asOf} tone="accent">
        {summarizeTrial(trial).map((sentence) => (
          <p key={sentence}>{sentence}</p>
        ))}
      </Focused>
      {differing.length > 0 && (
        <Part title="Levels that would have differed">
          <Table
            scene={scene}
            caption="Levels that would have differed"
            columns={levelColumns(scene)}
            sections={[{ rows: differing.slice(0, COHORTS_SHOWN) }]}
          />
          <AndMore count={differing.length - COHORTS_SHOWN} />
        </Part>
      )}
      <Part title="Approvals">
        <Table scene={scene} caption="Approvals" columns={COUNTS} sections={[{ rows: counts }]} />
      </Part>
      {failures.tried > 0 && (
        <Part title="Failures at level 3 or above">
          <Table
            scene={scene}
            caption="Failures at level 3 or above"
            columns={failureColumns(scene)}
            sections={[{ rows: failures.items }]}
          />
          <AndMore count={failures.tried - failures.items.length} />
        </Part>
      )}
      <Part title="If you save it">
        <Change
          scene={scene}
          change={ifSaved}
          none={ifSaved.fields.length > 0 ? "No level moves at once." : "It is the policy in force."}
        />
      </Part>
      <Part title="What a replay cannot know">
        <ul className="plain stack muted">
          {limits.map((limit) => (
            <li key={limit}>{limit}</li>
          ))}
        </ul>
      </Part>
    </div>
  );
}

function levelColumns(scene: Scene): Column<TriedCohort>[] {
  return [
    {
      header: "Set-up",
      kind: "subject",
      cell: (row) => (
        <>
          <ItemLink scene={scene} kind="cohort" id={row.id}>
            {setUpName(row)}
          </ItemLink>
          {row.differences.slice(-DIFFERENCES_SHOWN).map((each) => (
            <span key={each.since} className="detail">
              {differenceWords(each, (time) => shortDate(time, scene.zone))}
            </span>
          ))}
          {row.differences.length > DIFFERENCES_SHOWN && (
            <span className="detail">And {row.differences.length - DIFFERENCES_SHOWN} more before</span>
          )}
        </>
      ),
    },
    { header: "Actual", kind: "figure", cell: ({ actual }) => earnedWords(actual) },
    { header: "Tried", kind: "figure", cell: ({ tried }) => earnedWords(tried) },
  ];
}

function failureColumns(scene: Scene): Column<TrialReply["failures"]["items"][number]>[] {
  return [
    {
      header: "Change",
      kind: "subject",
      cell: (row) => (
        <>
          <ItemLink scene={scene} kind="attempt" id={row.id}>
            {row.title}
          </ItemLink>
          <span className="detail">
            {setUpName(row)} · <Ago scene={scene} at={row.at} />
          </span>
        </>
      ),
    },
    { header: "Actual", kind: "figure", cell: ({ actual }) => `Level ${actual}` },
    { header: "Tried", kind: "figure", cell: ({ tried }) => `Level ${tried}` },
  ];
}
