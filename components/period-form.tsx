import type { ReactNode } from "react";
import { Field, Hidden } from "@/components/field";
import { Link } from "@/components/link";
import { paths, type Scene } from "@/components/scene";
import { formatTime, type Micros } from "@/server/lib/time";
import { fieldClock, zoneName } from "@/server/lib/zone";

/** A period on offer. One without a start is the page's default. */
type Period = { label: string; since: Micros | null; until?: Micros };

type Props = {
  scene: Scene;
  picks: Period[];
  since: string;
  /** The field for the end. `when` moves the whole page to that instant. */
  end: { name: "when" | "until"; value: string | undefined };
  submit: string;
};

export function PeriodForm({ scene, picks, since, end, submit }: Props): ReactNode {
  const { zone, params, snapshot } = scene;
  const local = (instant: string): string => fieldClock(instant, zone);
  const kept = end.name === "until" ? { at: params.at, asOf: params.asOf } : {};
  const inZone = `(${zoneName(snapshot.asOf, zone)})`;
  return (
    <div className="inset stack">
      <nav className="picks" aria-label="Period">
        {picks.map(({ label, ...ends }) => {
          const [since, until] = [ends.since, ends.until].map((time) => (time ? formatTime(time) : null));
          const isChosen = since === (params.since ?? null) && until === (params.until ?? null);
          return (
            <Link
              key={label}
              href={paths.list(scene, { since, until })}
              aria-current={isChosen ? "page" : undefined}
            >
              {label}
            </Link>
          );
        })}
      </nav>
      <details className="period" open={end.name === "when" && snapshot.historical}>
        <summary>Choose other dates</summary>
        <form className="question" action={`/${scene.view}`} key={`${since} ${end.value}`}>
          <Hidden values={{ project: params.project, ...kept }} />
          <Field label={`From ${inZone}`}>
            <input type="datetime-local" name="since" step="1" required defaultValue={local(since)} />
          </Field>
          <Field label={`To ${inZone}, or empty for now`}>
            <input
              type="datetime-local"
              name={end.name}
              step="1"
              defaultValue={end.value && local(end.value)}
            />
          </Field>
          <button type="submit" className="button">
            {submit}
          </button>
        </form>
      </details>
    </div>
  );
}
