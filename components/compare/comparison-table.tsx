import type { ReactNode } from "react";
import { Ceiling, setUpWords } from "@/components/autonomy/ceiling";
import { Flags } from "@/components/autonomy/cohort-table";
import { Link } from "@/components/link";
import { DifferenceBar } from "@/components/pictures/difference-bar";
import { RateWithBar } from "@/components/pictures/interval-bar";
import { paths, type Scene } from "@/components/scene";
import { Status } from "@/components/status";
import { Subject } from "@/components/table/cells";
import { type Column, Table } from "@/components/table/table";
import { OUTCOME_CLASSES } from "@/server/contract/outcome";
import type { CohortItem } from "@/server/contract/replies/cohorts";
import type { ComparisonReply, Pair, Side } from "@/server/contract/replies/comparison";
import type { Span } from "@/server/contract/requests/inquiries";
import { cohortName, costWords, line, plural, words } from "@/server/contract/wording";

type Row = { id: string; state: ReactNode; subject: ReactNode; passes?: ReactNode; cost?: ReactNode };
type Props = { scene: Scene; by: string; reply: ComparisonReply };

const COLUMNS: Column<Row>[] = [
  { header: "Ceiling", kind: "state", cell: ({ state }) => state },
  { header: "Cohort", kind: "subject", cell: ({ subject }) => subject },
  { header: "Verified passes", kind: "fact", cell: ({ passes }) => passes },
  { header: "Cost per pass", kind: "fact", cell: ({ cost }) => cost },
];

export function ComparisonTable({ scene, by, reply: { items, unpaired, omitted } }: Props): ReactNode {
  const sections = items.map((pair, index) => ({
    title: `${items.length > 1 ? `${index + 1}. ` : ""}${workWords(pair)}`,
    note: pair.span === "window" ? "over the window" : "over all time",
    rows: [verdictRow(pair), sideRow(scene, pair.a, pair.span), sideRow(scene, pair.b, pair.span)],
  }));
  const alone = unpaired.map((cohort) =>
    cohortRow(scene, cohort, cohort.window.included > 0 ? "window" : "allTime"),
  );
  const rest = { title: "Not compared", note: "the other model has no cohort like these", rows: alone };
  return (
    <>
      {by === "model" && items.length !== 1 && <p className="inset">{summary(items)}</p>}
      <Table
        scene={scene}
        caption="Comparison"
        columns={COLUMNS}
        sections={alone.length > 0 ? [...sections, rest] : sections}
      />
      <p className="inset small muted">
        {omitted > 0 && `${omitted} more are left out; choose a project to see them. `}
        Intervals are 95%. No rate spans two cohorts. Cost per pass includes what the failures cost.
      </p>
    </>
  );
}

/** Counts pairs, and never outcomes. */
function summary(pairs: Pair[]): string {
  const [first] = pairs;
  if (!first)
    return "These two models have not done the same kind of work on any resource, so they cannot be compared.";
  const count = (ahead: Pair["ahead"]): number => pairs.filter((pair) => pair.ahead === ahead).length;
  const parts = [
    ...(["a", "b"] as const).map(
      (side) => count(side) > 0 && `${first[side].cohort.cohort.model} is ahead in ${count(side)}`,
    ),
    count(null) > 0 && `the evidence cannot tell yet in ${count(null)}`,
  ];
  return `Of ${plural(pairs.length, "pair")} at the same work, ${new Intl.ListFormat("en").format(parts.filter((part) => part !== false))}.`;
}

function workWords({ a, b }: Pair): string {
  const [first, second] = [a, b].map(
    ({ cohort: { cohort, project } }) => `${cohort.capability} in ${cohort.resource ?? project}`,
  );
  return first === second ? `${first}` : `${first}, against ${second}`;
}

function verdictRow({ a, b, ahead, reason, difference, differsIn }: Pair): Row {
  const leader = ahead && { a, b }[ahead].cohort;
  const name =
    leader &&
    (cohortName(a.cohort.cohort) === cohortName(b.cohort.cohort)
      ? ahead === "a"
        ? "The first"
        : "The second"
      : cohortName(leader.cohort));
  const caveats = [
    leader && leader.criticalEvents > 0 && "It has had a critical event, which no rate makes up for.",
    differsIn.length > 1 &&
      `They differ in ${new Intl.ListFormat("en").format(differsIn)}, and any of these may be the cause.`,
    [a, b].some(({ cohort }) => cohort.reasons.some(({ code }) => code === "merged_work_only")) &&
      "Merged work alone does not show what was turned down.",
  ];
  return {
    id: `${a.cohort.id}/${b.cohort.id}`,
    state: leader ? <Status status="ahead" /> : <Status status="undecided" />,
    subject: (
      <>
        <strong>{name ? `${name} passes more often` : "Cannot tell yet"}</strong>
        <div className="muted">{[reason.text, ...caveats, reason.next].filter(Boolean).join(" ")}</div>
      </>
    ),
    passes: difference && <DifferenceBar {...difference} />,
  };
}

function sideRow(
  scene: Scene,
  { cohort, rate, cost: { perPassedUsd, known, unknown } }: Side,
  span: Span,
): Row {
  const missing = known === 0 ? "Cost not reported" : "No pass of known cost";
  return {
    ...cohortRow(scene, cohort, span),
    cost: (
      <>
        {perPassedUsd === null ? (
          <span className="muted">{missing}</span>
        ) : (
          `${costWords(perPassedUsd)} a pass`
        )}
        {known > 0 && unknown > 0 && (
          <span className="detail">{`${unknown} of ${rate.included} unknown`}</span>
        )}
      </>
    ),
  };
}

function cohortRow(scene: Scene, cohort: CohortItem, span: Span): Row {
  const rate = cohort[span];
  const counted = paths.view(scene, "verification", {
    cohort: cohort.id,
    outcome: "included",
    span: span === "window" ? span : null,
  });
  const others = OUTCOME_CLASSES.filter((name) => name !== "passed" && rate[name] > 0);
  return {
    id: cohort.id,
    state: <Ceiling cohort={cohort} />,
    subject: (
      <Subject scene={scene} id={cohort.id} title={cohortName(cohort.cohort)}>
        {line(
          scene.snapshot.projects.length > 1 && cohort.cohort.resource && cohort.project,
          setUpWords(cohort),
        )}{" "}
        <Flags cohort={cohort} />
      </Subject>
    ),
    passes: (
      <>
        <RateWithBar
          rate={rate}
          minDecided={cohort.minDecided}
          bar={null}
          link={(count) => <Link href={counted}>{count}</Link>}
        />
        <span className="detail">{others.map((name) => `${rate[name]} ${words(name)}`).join(", ")}</span>
      </>
    ),
  };
}
