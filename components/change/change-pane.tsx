import type { ReactNode } from "react";
import { Action, Actions } from "@/components/actions/action";
import { ItemLink, joined, OutsideLinks } from "@/components/item-link";
import { Link } from "@/components/link";
import { chooseLook } from "@/components/looks";
import type { PaneProps } from "@/components/pane/pane";
import { Pane } from "@/components/pane/pane";
import { paths } from "@/components/scene";
import { Notice } from "@/components/status";
import { Ago } from "@/components/time";
import { AttemptParts, VerifyAgain } from "@/components/verification/attempt-pane";
import { Caveats, Gate } from "@/components/verification/attempt-table";
import type { ChangeParts } from "@/server/contract/replies/page";
import type { AttemptDetail } from "@/server/contract/replies/verifications";
import {
  capitalised,
  cohortName,
  formatCount,
  plural,
  shortCommit,
  shortKey,
} from "@/server/contract/wording";
import { Files, Size } from "./diff";
import { LookFirst, OtherCases } from "./findings";
import { Holding } from "./holding";
import { readPatch } from "./patch";
import { WhatItDid } from "./what-it-did";

type Change = NonNullable<AttemptDetail["change"]>;
type Props = PaneProps & ChangeParts & { attempt: AttemptDetail; change: Change };

const WITHHELD = {
  expired: "The diff has expired, by the project's retention.",
  redacted: "The diff was redacted.",
  role: "Only an operator may open the diff.",
};

/** The detail of an attempt that was checked. It takes the whole page, since a diff needs the room. */
export function ChangePane({ attempt, change, diff, withheld, waiting, ...pane }: Props): ReactNode {
  const { scene } = pane;
  const { files, size } = change;
  const patch = diff === null ? null : readPatch(diff, files);
  const review = attempt.check?.review;
  const status = (
    <>
      <Gate attempt={attempt} />
      <Caveats attempt={attempt} />
    </>
  );
  const unshown =
    (size?.files ?? 0) - files.filter(({ inDiff, added, removed }) => inDiff || added + removed === 0).length;
  return (
    <Pane
      {...pane}
      whole
      status={status}
      title={attempt.title ?? shortKey(attempt.attempt)}
      scope={<Origin scene={scene} attempt={attempt} change={change} />}
    >
      <Notice tone={chooseLook(review?.word ?? change.verdict).tone}>
        <p className="verdict">{change.summary}</p>
        {review && (
          <p>
            {capitalised(review.word)} by {review.by}, <Ago scene={scene} at={review.at} />
            {review.reason ? `: ${review.reason}` : "."}
          </p>
        )}
      </Notice>
      {change.verdict === "needs_review" && <Decision scene={scene} attempt={attempt} waiting={waiting} />}
      <LookFirst check={change} patch={patch} />
      <Holding check={change} patch={patch} />
      <OtherCases check={change} />
      {withheld && files.length > 0 && <p className="muted">{WITHHELD[withheld]}</p>}
      {patch && unshown > 0 && (
        <Notice tone="muted">
          <p>
            The diff leaves out {formatCount(unshown)} of {plural(size?.files ?? 0, "file")}: lock files, very
            long ones, and all past its limit.{" "}
            {files.length < (size?.files ?? 0) && `Only the first ${files.length} are listed. `}
            {change.head && <code>{`git diff ${shortCommit(change.base)} ${shortCommit(change.head)}`}</code>}
            {change.head && " has it all."}
          </p>
        </Notice>
      )}
      <Files title="Code" files={files.filter(({ testSide }) => !testSide)} patch={patch} check={change} />
      <Files title="Tests" files={files.filter(({ testSide }) => testSide)} patch={patch} check={change} />
      <WhatItDid attempt={attempt} />
      <div className="columns">
        <AttemptParts scene={scene} attempt={attempt} />
      </div>
      <Actions scene={scene}>
        <VerifyAgain scene={scene} attempt={attempt} />
      </Actions>
    </Pane>
  );
}

function Origin({
  scene,
  attempt: { cohort, cohortId, links, occurredAt },
  change: { author, head, size },
}: Pick<Props, "scene" | "attempt" | "change">): ReactNode {
  const linked = links.filter(
    ({ kind, ref, url }) =>
      ["commit", "pull_request"].includes(kind) &&
      (url || !links.some((other) => other.ref === ref && other.url)),
  );
  return joined(
    [
      cohort && cohortId && (
        <span key="agent">
          <ItemLink scene={scene} kind="cohort" id={cohortId}>
            {cohortName(cohort)}
          </ItemLink>
          {author && `, driven by ${author}`}
        </span>
      ),
      size && (
        <span key="size">
          {plural(size.files, "file")} <Size {...size} />
        </span>
      ),
      !linked.some(({ kind }) => kind === "commit") &&
        (head ? <code key="head">{shortCommit(head)}</code> : "not committed"),
      linked.length > 0 && <OutsideLinks key="links" links={linked} />,
      <Ago key="time" scene={scene} at={occurredAt} />,
    ],
    " · ",
  );
}

/** Either word leads on to the next change that waits, and after the last back to the list. */
function Decision({
  scene,
  attempt,
  waiting: [next, ...later],
}: Pick<Props, "scene" | "attempt" | "waiting">): ReactNode {
  const word = attempt.check?.review?.word;
  const on = {
    scene,
    subject: attempt,
    onward: word ? undefined : paths.here({ ...scene, selected: next ?? null }, { cursor: null }),
  };
  return (
    <div className={word ? undefined : "decision"}>
      <Actions scene={scene} project={attempt.project}>
        {word !== "accepted" && (
          <Action
            {...on}
            action="check.accept"
            label="Accept"
            look={word ? undefined : "primary"}
            focusKey="a"
            consequence="Accept it if the tests were meant to change. It then counts as a pass."
          />
        )}
        {word !== "rejected" && (
          <Action
            {...on}
            action="check.reject"
            label="Reject"
            look="danger"
            focusKey="r"
            consequence="Reject it if not. It then counts as a failure."
          />
        )}
        {next && (
          <Link className="next" href={paths.row(scene, next)} data-follow="n">
            Next of {later.length + 1} waiting
          </Link>
        )}
      </Actions>
    </div>
  );
}
