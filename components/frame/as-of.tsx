import type { ReactNode } from "react";
import { Field, Hidden } from "@/components/field";
import { Link } from "@/components/link";
import { FIRST_PAGE, paths, type Scene } from "@/components/scene";
import { Clock, Exact } from "@/components/time";
import { dayName, fieldClock, fromWallClock, zoneName } from "@/server/lib/zone";

const HOUR_MS = 3_600_000;
const DAYS_BACK = [1, 2, 3, 4, 5, 6, 7];

/** Shows the page's instant, and opens any other. */
export function AsOf({ scene, now }: { scene: Scene; now: string }): ReactNode {
  const { zone, snapshot, params } = scene;
  const local = (instant: string | number): string => fieldClock(instant, zone);
  const nowMs = Date.parse(now);
  return (
    <details className="as-of" key={snapshot.asOf}>
      <summary>
        <span className="muted">As of </span>
        <span className="accent">
          {scene.past ? (
            <Exact scene={scene} at={snapshot.asOf} />
          ) : (
            <Clock scene={scene} at={snapshot.asOf} zoned />
          )}
        </span>
      </summary>
      <div className="stack">
        <p className="small muted">See this page as it stood at the end of a day, or at any instant.</p>
        <nav aria-label="Past instants">
          <Link href={paths.at(scene, fromWallClock(local(nowMs - HOUR_MS), zone))}>An hour ago</Link>
          {DAYS_BACK.map((days) => nowMs - days * 24 * HOUR_MS).map((day) => (
            <Link
              key={day}
              href={paths.at(scene, fromWallClock(`${local(day).slice(0, 10)}T23:59:59`, zone))}
            >
              {dayName(day, zone, "short")}
            </Link>
          ))}
        </nav>
        <form className="stack" action={paths.here({ ...scene, params: {} })}>
          <Hidden values={{ ...params, at: null, asOf: null, ...FIRST_PAGE }} />
          <Field label={`Date and time (${zoneName(now, zone)})`}>
            <input
              type="datetime-local"
              name="when"
              step="1"
              required
              max={local(now)}
              defaultValue={local(snapshot.asOf)}
            />
          </Field>
          <div className="row">
            <button type="submit" className="button">
              Go there
            </button>
            {snapshot.historical && <Link href={paths.at(scene, null)}>Back to now</Link>}
          </div>
        </form>
      </div>
    </details>
  );
}
