import type { ReactNode } from "react";
import { AndMore } from "@/components/and-more";
import { CommitLink, ItemLink, joined, OutsideLinks } from "@/components/item-link";
import { Link } from "@/components/link";
import { Facts, Pane, type PaneProps, Part } from "@/components/pane/pane";
import { paths, type Scene } from "@/components/scene";
import { Notice, Status } from "@/components/status";
import { Exact } from "@/components/time";
import { Gate } from "@/components/verification/attempt-table";
import { doubtfulFirst } from "@/components/verification/rounds";
import type { ActivityItem } from "@/server/contract/replies/activity";
import type { ChangeAudit } from "@/server/contract/replies/search";
import { cohortName, LEVEL_MEANINGS, line, plural, shortKey } from "@/server/contract/wording";

type Props = { scene: Scene; audit: ChangeAudit };

/** An auditor's four questions about one change. */
export function AuditPane({ audit, ...pane }: PaneProps & Props): ReactNode {
  const { scene } = pane;
  const { attempt } = audit;
  const scope = `attempt ${shortKey(attempt.attempt)} in ${attempt.cohort?.resource ?? attempt.project}`;
  return (
    <Pane
      {...pane}
      status={<Gate attempt={attempt} />}
      title={attempt.title ?? shortKey(attempt.attempt)}
      scope={scope}
    >
      {attempt.criticalEvents.map(({ reason, about }) => (
        <Notice key={reason.code + about} tone="bad">
          <p>
            <Status status="critical">Critical.</Status> {reason.text}
          </p>
        </Notice>
      ))}
      <Maker scene={scene} audit={audit} />
      <Allowed scene={scene} audit={audit} />
      <Verified scene={scene} audit={audit} />
      <Accepted scene={scene} audit={audit} />
    </Pane>
  );
}

function Maker({ scene, audit: { attempt, report } }: Props): ReactNode {
  const { cohort, cohortId, model, commits, links, occurredAt } = attempt;
  return (
    <Part title="Who made it">
      {!report && <p>Not known: other evidence names this attempt, and its own record has not arrived.</p>}
      <Facts
        of={{
          Agent: cohort && cohortId && (
            <ItemLink scene={scene} kind="cohort" id={cohortId}>
              {cohortName({ ...cohort, model })}
            </ItemLink>
          ),
          "Set-up":
            cohort &&
            line(
              cohort.capability,
              cohort.harness && `harness ${cohort.harness}`,
              cohort.config && `config ${cohort.config}`,
            ),
          When: report && <Exact scene={scene} at={occurredAt} />,
          Commits: joined(commits.map((commit) => <CommitLink key={commit} scene={scene} commit={commit} />)),
          Links: links.length > 0 && <OutsideLinks links={links} />,
          "Reported by": report && <Sender scene={scene} entry={report} />,
        }}
      />
    </Part>
  );
}

function Allowed({ scene, audit: { attempt, allowed, revokedSince } }: Props): ReactNode {
  const then = allowed && paths.view(scene, "autonomy", { at: allowed.at, asOf: null }, attempt.cohortId);
  return (
    <Part title="What it was allowed to do then">
      {allowed ? (
        <Facts
          of={{
            Ceiling: (
              <>
                {allowed.revoked ? <Status status="revoked" /> : <strong>Level {allowed.ceiling}</strong>}:{" "}
                {LEVEL_MEANINGS[allowed.ceiling]}
              </>
            ),
            Earned: line(`Level ${allowed.earned}`, allowed.newCohort && "as a new cohort"),
            Maximum: line(`Level ${allowed.maximum}`, `policy v${allowed.policyVersion}`),
            Restrictions:
              allowed.restrictions.map(({ level, text }) => `Level ${level}: ${text}`).join(" ") || "None",
            "Cohort asked":
              allowed.admissions.length === 0
                ? "Nothing on record in the day before"
                : allowed.admissions.map((entry) => (
                    <div key={entry.id}>
                      <Status status={entry.result ?? ""} quiet />{" "}
                      <ItemLink scene={scene} kind="entry" id={entry.id}>
                        {entry.title}
                      </ItemLink>
                    </div>
                  )),
          }}
        />
      ) : (
        <p>
          <Status status="unknown">Not on record.</Status>{" "}
          {attempt.waiting
            ? "Its agent is not known yet."
            : "It was made before the workbench watched this project."}
        </p>
      )}
      {revokedSince && (
        <p>
          <Status status="revoked">Revoked afterwards</Status>, on <Exact scene={scene} at={revokedSince} />.
        </p>
      )}
      {then && (
        <p className="muted">
          A ceiling is not permission.{" "}
          {!allowed.newCohort && <Link href={then}>See the cohort as it stood then</Link>}
        </p>
      )}
    </Part>
  );
}

function Verified({ scene, audit: { attempt } }: Props): ReactNode {
  const { rounds, criteria, selfReported } = attempt;
  const current = rounds.filter((round) => round.current && round.independent);
  const shown = doubtfulFirst(current, ({ gate }) => gate);
  const untested = criteria.filter(({ state }) => state === "not_tested").map(({ key }) => key);
  return (
    <Part title="What verified it">
      {current.length === 0 ? (
        <p>
          <Status status="not_tested">Nothing independent.</Status> No verifier has reported on it.
        </p>
      ) : (
        <ul className="lines">
          {shown.map(({ entry, gate, verifier, round, criteria, issues }) => {
            const passed = criteria.filter(({ state }) => state === "passed").length;
            const open = issues.filter(({ status }) => status === "open").length;
            return (
              <li key={entry}>
                <Status status={gate} quiet />
                <span>
                  <ItemLink scene={scene} kind="entry" id={entry}>
                    {verifier.id.replace(/^goal:/, "Goal ")}
                  </ItemLink>
                  <span className="muted">
                    {" · "}
                    {line(
                      verifier.kind,
                      `round ${round}`,
                      `${passed} of ${criteria.length} passed`,
                      open > 0 && plural(open, "open issue"),
                    )}
                  </span>
                </span>
              </li>
            );
          })}
        </ul>
      )}
      <AndMore count={current.length - shown.length} />
      {untested.length > 0 && <p>Not tested: {untested.join(", ")}.</p>}
      <p className="muted">
        {selfReported > 0 &&
          `Left out, as counting for nothing: ${plural(selfReported, "self-reported check")}. `}
        <ItemLink scene={scene} kind="attempt" id={attempt.id}>
          Every criterion and round
        </ItemLink>
      </p>
    </Part>
  );
}

function Accepted({ scene, audit: { judgements } }: Props): ReactNode {
  return (
    <Part title="Who accepted it">
      {judgements.length === 0 ? (
        <p>
          <Status status="unknown">Nobody on record.</Status> No judgement has been reported.
        </p>
      ) : (
        <ul className="lines">
          {judgements.map(({ verdict, by, entry }) => (
            <li key={entry.id}>
              <Status status={verdict} quiet />
              <span>
                {by ? (
                  <>
                    by <strong>{by}</strong>
                  </>
                ) : (
                  "by somebody not named"
                )}
                , <Exact scene={scene} at={entry.occurredAt} />
                <br />
                <span className="muted">
                  Reported by <Sender scene={scene} entry={entry} />
                </span>
              </span>
            </li>
          ))}
        </ul>
      )}
    </Part>
  );
}

function Sender({ scene, entry: { id, sender } }: { scene: Scene; entry: ActivityItem }): ReactNode {
  return (
    <>
      <ItemLink scene={scene} kind="entry" id={id}>
        {sender.name}
      </ItemLink>
      , as {sender.role}
    </>
  );
}
