import type { ReactNode } from "react";
import { joined } from "@/components/item-link";
import { Link } from "@/components/link";
import { paths, type Scene } from "@/components/scene";
import { Status } from "@/components/status";
import { dayName, wallClock, zoneName } from "@/server/lib/zone";
import { AsOf } from "./as-of";

const PROJECTS_NAMED = 3;

export type StripProps = {
  scene: Scene;
  now: string;
  /** Every project that the reader may see. */
  scope: { key: string; sample: boolean }[];
  filters: string[];
  hiddenCritical: number;
};

/** What this page covers, when, and what it leaves out. */
export function Strip({ scene, now, scope, filters, hiddenCritical }: StripProps): ReactNode {
  const { partial, sources } = scene.snapshot;
  const shown = scope.filter(({ key }) => key === (scene.params.project ?? key));
  const samples = shown.filter(({ sample }) => sample).length;
  const degraded = sources.some(({ state }) => state !== "current");
  return (
    <div className="strip">
      <span>
        <span className="muted">Scope </span>
        {scope.length > PROJECTS_NAMED
          ? `${scope.length} projects`
          : joined(scope.map(({ key }) => key)) || "no project"}
        {samples > 0 && (
          <span className="tag">{samples < shown.length ? "Includes sample data" : "Sample data"}</span>
        )}
      </span>
      <span className={filters.length > 0 ? "in-force" : "idle"}>
        <span className="muted">Filters </span>
        {filters.join(", ") || "none"}
      </span>
      <AsOf scene={scene} now={now} />
      {degraded ? (
        <span className="firm">
          <Status status={partial ? "partial" : "stale"}>
            {partial ? "Partial view" : "Not all current"}
          </Status>
        </span>
      ) : (
        <span className="muted">All sources current</span>
      )}
      {hiddenCritical > 0 && (
        <Link className="firm" href={paths.view(scene, "attention", { project: null })}>
          <Status status="critical">Filter hides {hiddenCritical} critical</Status>
        </Link>
      )}
    </div>
  );
}

export function HistoryBanner({ scene }: { scene: Scene }): ReactNode {
  const { snapshot, zone } = scene;
  const { asOf } = snapshot;
  return (
    <div className="history">
      <strong>
        History: {dayName(asOf, zone)}, {wallClock(asOf, zone).slice(-8)} {zoneName(asOf, zone)}
      </strong>
      <span>
        This is not the present. <Link href={paths.at(scene, null)}>Go to now</Link>
      </span>
    </div>
  );
}
