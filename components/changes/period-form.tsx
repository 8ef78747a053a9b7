import type { ReactNode } from "react";
import { Field, Hidden } from "@/components/field";
import { Link } from "@/components/link";
import { paths, type Scene } from "@/components/scene";
import { fieldClock, fromWallClock, zoneName } from "@/components/zone";

const DAY_MS = 86_400_000;

type Props = { scene: Scene; since: string; lastVisit: string | null };

export function PeriodForm({ scene, since, lastVisit }: Props): ReactNode {
  const { zone, params, snapshot } = scene;
  const local = (instant: string): string => fieldClock(instant, zone);
  // Counted on the calendar, since a day in which the clocks change is not 24 hours long.
  const today = Date.parse(local(snapshot.asOf).slice(0, 10));
  const startOfDay = (daysBack: number): string | null =>
    fromWallClock(new Date(today - daysBack * DAY_MS).toISOString().slice(0, 16), zone);
  const picks: [string, string | null][] = [
    [lastVisit ? "Since your last visit" : "Last 24 hours", null],
    [snapshot.historical ? "That day" : "Today", startOfDay(0)],
    [snapshot.historical ? "Since the day before" : "Since yesterday", startOfDay(1)],
    ["Last 7 days", startOfDay(7)],
    ["Last 30 days", startOfDay(30)],
  ];
  const inZone = `(${zoneName(snapshot.asOf, zone)})`;
  return (
    <div className="inset stack">
      <nav className="picks" aria-label="Period">
        {picks.map(([label, start]) => (
          <Link
            key={label}
            href={paths.list(scene, { since: start })}
            aria-current={start === (params.since ?? null) ? "page" : undefined}
          >
            {label}
          </Link>
        ))}
      </nav>
      <details className="period" open={snapshot.historical}>
        <summary>Choose the two instants</summary>
        <form className="question" action="/changes" key={since + snapshot.asOf}>
          <Hidden values={{ project: params.project }} />
          <Field label={`From ${inZone}`}>
            <input type="datetime-local" name="since" step="1" required defaultValue={local(since)} />
          </Field>
          <Field label={`To ${inZone}, or empty for now`}>
            <input
              type="datetime-local"
              name="when"
              step="1"
              defaultValue={snapshot.historical ? local(snapshot.asOf) : ""}
            />
          </Field>
          <button type="submit" className="button">
            Show changes
          </button>
        </form>
      </details>
    </div>
  );
}
