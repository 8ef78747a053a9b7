import { Fragment, type ReactNode } from "react";
import { Link } from "@/components/link";
import { paths, type Scene } from "@/components/scene";
import { answerQuestions, countOthers, periodWords } from "@/server/contract/overview-wording";
import type { OverviewReply } from "@/server/contract/replies/overview";
import { LEVEL_MEANINGS, plural } from "@/server/contract/wording";
import { distinct } from "@/server/lib/collections";
import { Rollbacks, Waiting } from "./lists";
import { SetUps } from "./set-ups";
import { Weeks } from "./weeks";

type Props = { scene: Scene; overview: OverviewReply };

export function Overview(props: Props): ReactNode {
  const { scene, overview } = props;
  const { period, total, trend, rolledBack, waiting } = overview;
  const dates = (span: typeof trend.later): string => periodWords(span, period.zone);
  const others = countOthers(overview);
  const levels = distinct(overview.setUps.map(({ ceiling }) => ceiling)).toSorted();
  const more = (view: string, text: string, state?: string): ReactNode => (
    <Link href={paths.view(scene, view, { state })}>{text}</Link>
  );
  return (
    <div className="overview">
      <Answers {...props} />
      <Section id="set-ups" title="Set-ups" note={dates(period)}>
        <SetUps {...props} />
        {total.changes > 0 && (
          <div className="inset small muted stack">
            {others > 0 && (
              <p>
                Less busy set-ups made {plural(others, "more change")}: {more("autonomy", "see them all")}.
              </p>
            )}
            <p>{levels.map((level) => `Level ${level} may ${LEVEL_MEANINGS[level]}.`).join(" ")}</p>
            <p>
              A bar runs from 0 to 100%: the dot is the rate, and the line its 95% interval. An unverified
              change counts as no pass. The trend sets {dates(trend.later)} against {dates(trend.earlier)}. A
              change is sent back when a check tells the agent to mend its own break, which needs the hook or{" "}
              <code>ewb run</code>. A pass’s cost includes the failures.
            </p>
          </div>
        )}
      </Section>
      <Section
        id="waiting"
        title="What waits for a person"
        note={waiting.count > 0 && more("attention", `All ${waiting.count}`)}
      >
        <Waiting {...props} />
      </Section>
      <Section id="weeks" title="Changes by week" note="All tries at one piece of work count once">
        <Weeks {...props} />
      </Section>
      <Section
        id="rolled-back"
        title="Rolled back"
        note={
          <>
            {rolledBack.count} in a period with {plural(total.changes, "change")}
            {rolledBack.count > rolledBack.items.length && (
              <>. {more("verification", "All rollbacks", "rolled_back")}</>
            )}
          </>
        }
      >
        <Rollbacks {...props} />
      </Section>
    </div>
  );
}

function Answers({ scene, overview }: Props): ReactNode {
  const { well, cost, eyes, loosen } = answerQuestions(overview);
  const { approvals, critical, count } = overview.waiting;
  const policy = paths.view(scene, "settings", { of: scene.params.project }, "policy");
  const cards = [
    { ...well, links: { "Each set-up": "#set-ups" } },
    { ...cost, links: { "Cost per pass": "#set-ups" } },
    {
      ...eyes,
      tone: critical > 0 ? "bad" : undefined,
      links: count > 0 && { "Go to Attention": paths.view(scene, "attention") },
    },
    {
      ...loosen,
      links: {
        ...(approvals > 0 && {
          "Review and approve": paths.view(scene, "autonomy", { state: "awaiting_approval" }),
        }),
        "Try a policy": policy,
      },
    },
  ];
  return (
    <div className="answers">
      {cards.map(({ question, headline, detail, asides = [], links, ...card }) => (
        <div key={question}>
          <h2>{question}</h2>
          <p className={`headline ${"tone" in card ? (card.tone ?? "") : ""}`}>
            {headline.split(/(?<= ·) /).map((part, index) => (
              <Fragment key={part}>
                {index > 0 && " "}
                <span>{part}</span>
              </Fragment>
            ))}
          </p>
          <div className="stack">
            {[detail, ...asides].map((sentence) => (
              <p key={sentence}>{sentence}</p>
            ))}
          </div>
          <div className="row">
            {Object.entries(links).map(([label, href]) => (
              <Link key={label} href={href}>
                {label}
              </Link>
            ))}
          </div>
        </div>
      ))}
    </div>
  );
}

function Section({
  id,
  title,
  note,
  children,
}: {
  id: string;
  title: string;
  note: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <section id={id} aria-labelledby={`${id}-title`}>
      <header>
        <h2 id={`${id}-title`}>{title}</h2>
        <span className="muted">{note}</span>
      </header>
      {children}
    </section>
  );
}
