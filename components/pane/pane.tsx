import { Fragment, type ReactNode } from "react";
import { Answers } from "@/components/actions/answers";
import { Command, CopyLink } from "@/components/copy";
import { Link } from "@/components/link";
import { paths, type Scene } from "@/components/scene";
import { Notice, Status } from "@/components/status";
import { Exact } from "@/components/time";
import type { Reason } from "@/server/contract/reasons";
import type { Answered, Since } from "@/server/contract/replies/page";
import { capitalised, quoteCommands } from "@/server/contract/wording";

/** What every detail is given besides its item. */
export type PaneProps = { scene: Scene; since: Since | null; answers: Answered[] };

type Props = PaneProps & {
  status: ReactNode;
  title: string;
  scope: ReactNode;
  whole?: boolean;
  children: ReactNode;
};

export function Pane({ scene, since, answers, status, title, scope, whole, children }: Props): ReactNode {
  const list = paths.row(scene, null);
  return (
    <section className={whole ? "pane whole" : "pane"} aria-labelledby="pane-title" key={scene.selected}>
      <header>
        <Link className="back" href={list} scroll={false}>
          <span aria-hidden="true">‹ </span>
          <span className="unseen">Back to </span>
          {capitalised(scene.view)}
        </Link>
        <div className="pane-bar">
          <span className="row">{status}</span>
          <CopyLink href={paths.exact(scene)} />
          <Link className="close" href={list} scroll={false} data-close>
            Close
          </Link>
        </div>
        <h2 id="pane-title" tabIndex={-1}>
          {title}
        </h2>
        <p className="pane-scope">{scope}</p>
      </header>
      {since && <SinceNotice scene={scene} since={since} />}
      <Answers scene={scene} answers={answers} />
      {children}
    </section>
  );
}

function SinceNotice({ scene, since: { revokedAt, present } }: { scene: Scene; since: Since }): ReactNode {
  return (
    <Notice tone={revokedAt || present === "failed" ? "bad" : "warn"}>
      {revokedAt && (
        <p>
          <Status status="revoked">
            {scene.selected?.startsWith("coh_") ? "Revoked since" : "Its cohort was revoked since"}
          </Status>
          , on <Exact scene={scene} at={revokedAt} />.
        </p>
      )}
      <p>
        {present !== null && !(revokedAt && present === "revoked") && (
          <>
            <strong>Changed since.</strong> Now:{" "}
            {typeof present === "number" ? `earned level ${present}` : <Status status={present} />}.{" "}
          </>
        )}
        <Link href={paths.at(scene, null)}>See it as it is now</Link>
      </p>
    </Notice>
  );
}

/** Why, in the reasons' fixed sentences, and then the first thing that there is to do. */
export function Why({ scene, reasons }: { scene: Scene; reasons: Reason[] }): ReactNode {
  const next = reasons.find((reason) => reason.next !== "Nothing to do.")?.next;
  return (
    <>
      <p>{reasons.map(({ text }) => text).join(" ")}</p>
      {next && <Next scene={scene}>{next}</Next>}
    </>
  );
}

/** A command between backticks gets a button that copies it. */
export function Next({ scene, children }: { scene: Scene; children: string }): ReactNode {
  const [, command] = children.split("`");
  return (
    !scene.snapshot.historical && (
      <>
        <p>
          <strong>Next:</strong> {quoteCommands(children)}
        </p>
        {command && <Command>{command}</Command>}
      </>
    )
  );
}

export function Part({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <div className="part">
      <h3>{title}</h3>
      {children}
    </div>
  );
}

/** Terms and their values, in order. One without a value is left out. */
export function Facts({ of }: { of: Record<string, ReactNode> }): ReactNode {
  return (
    <dl className="facts">
      {Object.entries(of).map(
        ([term, value]) =>
          value && (
            <Fragment key={term}>
              <dt>{term}</dt>
              <dd>{value}</dd>
            </Fragment>
          ),
      )}
    </dl>
  );
}
