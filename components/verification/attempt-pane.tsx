import type { ReactNode } from "react";
import { Action, Actions } from "@/components/actions/action";
import { WhatItDid } from "@/components/change/what-it-did";
import { CommitLink, ItemLink, joined, OutsideLinks } from "@/components/item-link";
import { Link } from "@/components/link";
import { Facts, Pane, type PaneProps, Part, Why } from "@/components/pane/pane";
import { Timeline } from "@/components/pane/timeline";
import { paths, type Scene } from "@/components/scene";
import { Status } from "@/components/status";
import { Exact } from "@/components/time";
import type { AttemptDetail } from "@/server/contract/replies/verifications";
import {
  capitalised,
  cohortName,
  costWords,
  durationWords,
  line,
  shortKey,
  words,
} from "@/server/contract/wording";
import { Caveats, Gate } from "./attempt-table";
import { Rounds } from "./rounds";

export function AttemptPane({ attempt, ...pane }: PaneProps & { attempt: AttemptDetail }): ReactNode {
  const { scene } = pane;
  const { cohort } = attempt;
  const status = (
    <>
      <Gate attempt={attempt} />
      <Caveats attempt={attempt} />
    </>
  );
  const scope = `attempt ${shortKey(attempt.attempt)} in ${cohort?.resource ?? attempt.project}`;
  return (
    <Pane {...pane} status={status} title={attempt.title ?? shortKey(attempt.attempt)} scope={scope}>
      <Why scene={scene} reasons={attempt.reasons} />
      <Actions scene={scene} project={attempt.project}>
        <VerifyAgain scene={scene} attempt={attempt} />
      </Actions>
      <WhatItDid attempt={attempt} />
      <AttemptParts scene={scene} attempt={attempt} />
    </Pane>
  );
}

type Props = { scene: Scene; attempt: AttemptDetail };

export function VerifyAgain({ scene, attempt }: Props): ReactNode {
  if (attempt.waiting || attempt.retracted) return null;
  return (
    <Action
      scene={scene}
      subject={attempt}
      action="verification.request"
      label="Verify again"
      consequence="No verdict changes until the new round comes."
    />
  );
}

/** Who made it, each verifier's rounds, and its entries. */
export function AttemptParts({ scene, attempt }: Props): ReactNode {
  const { id, rounds, waiting } = attempt;
  const independent = rounds.filter((round) => round.independent);
  const covered = new Set(
    rounds.flatMap(({ current, criteria }) => (current ? criteria.map(({ key }) => key) : [])),
  );
  const untested = attempt.criteria.filter(({ key }) => !covered.has(key));
  return (
    <>
      {!waiting && <About scene={scene} attempt={attempt} />}
      <Rounds
        scene={scene}
        title="Deterministic evidence"
        rounds={independent.filter(({ verifier }) => verifier.kind === "deterministic")}
      />
      <Rounds
        scene={scene}
        title="Model evidence"
        rounds={independent.filter(({ verifier }) => verifier.kind === "model")}
      />
      {untested.length > 0 && (
        <Part title="Named, and not tested">
          <ul className="lines">
            {untested.map(({ key, required }) => (
              <li key={key}>
                <Status status="not_tested" quiet />
                <span>{line(key, !required && "optional")}</span>
              </li>
            ))}
          </ul>
        </Part>
      )}
      <Rounds
        scene={scene}
        title="Self-reported, and counts for nothing"
        rounds={rounds.filter((round) => !round.independent)}
      />
      <Timeline scene={scene} subject={id} entries={attempt.timeline} />
    </>
  );
}

function About({ scene, attempt }: Props): ReactNode {
  const {
    cohort,
    cohortId,
    model,
    result,
    stopReason,
    commits,
    judgement,
    tries,
    mission,
    costUsd,
    durationMs,
    links,
  } = attempt;
  return (
    <Part title="The attempt">
      <Facts
        of={{
          Cohort: cohort && cohortId && (
            <ItemLink scene={scene} kind="cohort" id={cohortId}>
              {cohortName(cohort)}
            </ItemLink>
          ),
          Model: !attempt.sentAs && model !== cohort?.model && model,
          "Sent as": attempt.sentAs,
          "Its own word": result && line(capitalised(words(result)), stopReason && words(stopReason)),
          "Critical events": attempt.criticalEvents.length > 0 && (
            <Link href={paths.view(scene, "findings", { subject: attempt.id })}>
              Their finding, and its remediation
            </Link>
          ),
          "Counts as": attempt.class ? <Status status={attempt.class} quiet /> : "Excluded",
          Judgement: judgement && (
            <>
              <Status status={judgement.verdict} quiet />
              {judgement.by && ` by ${judgement.by}`}
            </>
          ),
          Commits: joined(commits.map((commit) => <CommitLink key={commit} scene={scene} commit={commit} />)),
          Tries:
            tries.length > 1 &&
            joined(
              tries.map((each) => (
                <ItemLink
                  key={each.id}
                  scene={scene}
                  kind="attempt"
                  id={each.id}
                >{`${each.try}: ${words(each.class ?? "did not run")}`}</ItemLink>
              )),
            ),
          Mission: mission && <Link href={paths.view(scene, "missions", { q: mission })}>{mission}</Link>,
          Links: links.length > 0 && <OutsideLinks links={links} />,
          When: <Exact scene={scene} at={attempt.occurredAt} />,
          "Cost and time": `${costWords(costUsd)}, ${durationWords(durationMs)}`,
        }}
      />
    </Part>
  );
}
