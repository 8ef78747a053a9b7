import type { ReactNode } from "react";
import { AndMore } from "@/components/and-more";
import { ItemLink } from "@/components/item-link";
import { Part } from "@/components/pane/pane";
import type { Scene } from "@/components/scene";
import { Status } from "@/components/status";
import type { RoundReply } from "@/server/contract/replies/verifications";
import { CHECK_VERIFIER } from "@/server/contract/verdicts";
import { formatCount } from "@/server/contract/wording";
import { groupBy, sortBy } from "@/server/lib/collections";

type Props = { scene: Scene; rounds: RoundReply[] };

const VERIFIERS_SHOWN = 20;
const ROUNDS_SHOWN = 6;

/** Of a long list, those that did not pass come first, so that cutting it hides no failure. */
export function doubtfulFirst<Item>(items: Item[], gateOf: (item: Item) => string | undefined): Item[] {
  if (items.length <= VERIFIERS_SHOWN) return items;
  const rank = (item: Item): number => (gateOf(item) === "failed" ? 0 : gateOf(item) === "passed" ? 2 : 1);
  return sortBy(items, (item) => [rank(item)]).slice(0, VERIFIERS_SHOWN);
}

/** Each verifier's lineage, and what its last round says. */
export function Rounds({ scene, title, rounds }: Props & { title: string }): ReactNode {
  if (rounds.length === 0) return null;
  const lineages = [...groupBy(rounds, ({ verifier }) => verifier.id)];
  const shown = doubtfulFirst(lineages, ([, lineage]) => lineage.at(-1)?.gate);
  return (
    <Part title={title}>
      {shown.map(([verifier, lineage]) => {
        const last = lineage.filter(({ round }) => round === lineage.at(-1)?.round);
        const goalId = last[0]?.goalId;
        return (
          <div key={verifier} className="stack">
            <div className="row">
              <strong>
                {goalId ? (
                  <ItemLink scene={scene} kind="goal" id={goalId}>
                    {verifier.replace("goal:", "Goal ")}
                  </ItemLink>
                ) : verifier === CHECK_VERIFIER ? (
                  "The workbench's check"
                ) : (
                  verifier
                )}
              </strong>
              <Lineage scene={scene} rounds={lineage} />
            </div>
            {doubtfulFirst(last, ({ gate }) => gate).map((round) => (
              <Results key={round.entry} round={round} />
            ))}
          </div>
        );
      })}
      <AndMore count={lineages.length - shown.length}>Activity has each of them.</AndMore>
    </Part>
  );
}

function Lineage({ scene, rounds }: Props): ReactNode {
  return (
    <ol className="lineage">
      {rounds.length > ROUNDS_SHOWN && (
        <li className="muted">{formatCount(rounds.length - ROUNDS_SHOWN)} earlier</li>
      )}
      {rounds.slice(-ROUNDS_SHOWN).map(({ entry, round, gate, current, independent }, index) => (
        <li key={entry}>
          {index > 0 && (
            <svg
              className="picture muted"
              width="20"
              height="8"
              aria-hidden="true"
              fill="none"
              stroke="currentColor"
            >
              <path d="M0 4h19m-4-3.5l4 3.5l-4 3.5" />
            </svg>
          )}
          <ItemLink scene={scene} kind="entry" id={entry}>
            <Status status={independent ? gate : "self_reported"} quiet>
              {`Round ${round}${rounds.length > 1 ? `, ${gate.replace("_", " ")}${current ? " (current)" : ""}` : ""}`}
            </Status>
          </ItemLink>
        </li>
      ))}
    </ol>
  );
}

function Results({ round: { criteria, issues, independent } }: { round: RoundReply }): ReactNode {
  const numbered = <Item,>(items: Item[]): [number, Item][] => [...items.entries()];
  return (
    <ul className="lines">
      {numbered(criteria).map(([index, { key, state, required, text }]) => (
        <li key={`criterion-${index}`}>
          {independent ? (
            <Status status={state} quiet />
          ) : (
            <span className="muted">Claims {state.replace("_", " ")}</span>
          )}
          <span>
            {text ?? key}
            {!required && <span className="muted"> · optional</span>}
          </span>
        </li>
      ))}
      {numbered(issues).map(([index, { key, severity, status, summary }]) => (
        <li key={`issue-${index}`}>
          <Status status={status === "open" ? severity : status} quiet />
          <span>
            {summary ?? key}
            <span className="muted"> · {status === "open" ? "open issue" : `${severity} issue`}</span>
          </span>
        </li>
      ))}
    </ul>
  );
}
