import type { ReactNode } from "react";
import { CommitLink, ItemLink, joined } from "@/components/item-link";
import { Log } from "@/components/log";
import { Facts, Part } from "@/components/pane/pane";
import type { Scene } from "@/components/scene";
import { Status } from "@/components/status";
import { Ago } from "@/components/time";
import type { Case, GoalDetail, ProofRun } from "@/server/contract/replies/proofs";
import { shortCommit, shortKey } from "@/server/contract/wording";

const CASES_SHOWN = 10;

type Props = { scene: Scene; goal: GoalDetail };

/** Which commit broke a goal, and which cases fail. */
export function Regression({ scene, goal }: Props): ReactNode {
  const { firstFailing, lastGreen, suspects, suspectsComplete, cases } = goal;
  const sure = suspectsComplete && suspects.length === 1;
  const named = suspects.map(({ commit, attempt }) => (
    <span key={commit}>
      <CommitLink scene={scene} commit={commit} />
      {attempt && (
        <>
          , made in{" "}
          <ItemLink scene={scene} kind="attempt" id={attempt.id}>
            {shortKey(attempt.attempt)}
          </ItemLink>{" "}
          by{" "}
          <ItemLink scene={scene} kind="cohort" id={attempt.cohortId}>
            {attempt.cohort}
          </ItemLink>
        </>
      )}
    </span>
  ));
  return (
    <>
      {firstFailing && (
        <Part title="Where it broke">
          <Facts
            of={{
              "Not known yet": !sure && lastGreen?.commit && firstFailing.commit && (
                <>
                  One of the commits in{" "}
                  <code>{`${shortCommit(lastGreen.commit)}..${shortCommit(firstFailing.commit)}`}</code> broke
                  it.{" "}
                  {goal.schedule.state === "external"
                    ? "A proof of any of them narrows that."
                    : "The runner is narrowing that down, where it can."}
                </>
              ),
              [sure ? "Broken by" : "Commits between"]: lastGreen && named.length > 0 && (
                <>
                  {joined(named, "; ")}
                  {!suspectsComplete && (
                    <span className="muted">, and perhaps others that no proof names</span>
                  )}
                </>
              ),
              [sure || !lastGreen ? "First failing" : "First seen failing"]: (
                <Run scene={scene} run={firstFailing} />
              ),
              "Last green": lastGreen ? <Run scene={scene} run={lastGreen} /> : "Never, in this version",
            }}
          />
        </Part>
      )}
      <Cases title="Failing cases" cases={cases.filter(({ status }) => status !== "flaky")} />
      <Cases title="Passed only on a retry" cases={cases.filter(({ status }) => status === "flaky")} />
    </>
  );
}

export function Run({ scene, run }: { scene: Scene; run: ProofRun }): ReactNode {
  const { entry, commit, counts, detail, occurredAt } = run;
  const said = detail ?? (counts ? `${counts.passed} of ${counts.tests} passed` : "The proof");
  return joined(
    [
      <ItemLink key="proof" scene={scene} kind="entry" id={entry}>
        {said}
      </ItemLink>,
      commit && <CommitLink key="commit" scene={scene} commit={commit} />,
      <span key="time" className="muted">
        <Ago scene={scene} at={occurredAt} />
      </span>,
    ],
    " · ",
  );
}

export function Cases({ title, cases }: { title: string; cases: Case[] }): ReactNode {
  if (cases.length === 0) return null;
  const numbered = cases.map((each, index) => ({ ...each, index }));
  const list = (some: typeof numbered): ReactNode => (
    <ul className="plain stack">
      {some.map(({ index, name, suite, status, message }) => (
        <li key={index} className="case">
          <span>
            <Status status={status === "error" ? "failed" : status} quiet>
              {status === "error" ? "Error" : undefined}
            </Status>{" "}
            {suite && <span className="muted">{suite} › </span>}
            {name}
          </span>
          {message && <Log>{message}</Log>}
        </li>
      ))}
    </ul>
  );
  return (
    <Part title={`${title} (${cases.length})`}>
      {list(numbered.slice(0, CASES_SHOWN))}
      {cases.length > CASES_SHOWN && (
        <details>
          <summary>{cases.length - CASES_SHOWN} more</summary>
          {list(numbered.slice(CASES_SHOWN))}
        </details>
      )}
    </Part>
  );
}
