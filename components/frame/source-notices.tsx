import type { ReactNode } from "react";
import { chooseLook } from "@/components/looks";
import type { Scene } from "@/components/scene";
import { Notice, Status } from "@/components/status";
import { Ago } from "@/components/time";
import type { SourceStatus } from "@/server/contract/replies/common";
import { plural } from "@/server/contract/wording";

const SHOWN = 3;
const GRAVEST_FIRST = ["unavailable", "stale", "partial"];

/** Each way of knowing less than everything reads differently, and none reads as all clear. */
export function SourceNotices({ scene }: { scene: Scene }): ReactNode {
  const degraded = GRAVEST_FIRST.flatMap((state) =>
    scene.snapshot.sources.filter((source) => source.state === state),
  );
  if (degraded.length === 0) return null;
  return (
    <div className="notices inset stack">
      {degraded.slice(0, SHOWN).map((source) => (
        <SourceNotice key={`${source.project}/${source.name}`} scene={scene} source={source} />
      ))}
      {degraded.length > SHOWN && (
        <p className="small muted">Settings lists {plural(degraded.length - SHOWN, "more such source")}.</p>
      )}
    </div>
  );
}

function SourceNotice({ scene, source }: { scene: Scene; source: SourceStatus }): ReactNode {
  const [label, meaning, since] = wordsFor(source);
  const [note, ...more] = source.notes ?? [];
  return (
    <Notice tone={chooseLook(source.state).tone}>
      <p>
        <Status status={source.state}>{label}</Status> {meaning}
        {since && source.watermark && (
          <>
            {` ${since} `}
            <Ago scene={scene} at={source.watermark} />.
          </>
        )}
      </p>
      {note && (
        <p className="small">
          {note}
          {more.length > 0 && ` (and ${more.length} more)`}
        </p>
      )}
    </Notice>
  );
}

function wordsFor({
  name,
  state,
  project,
  watermark,
}: SourceStatus): [label: string, meaning: string, since?: string] {
  if (name === "ledger" && !project)
    return ["This view may be wrong.", "The workbench has a fault of its own."];
  if (state === "unavailable" && !(watermark && Date.parse(watermark) > 0))
    return ["Source unavailable.", `${name} cannot be read, and never has been.`];
  if (state === "unavailable")
    return ["Source unavailable.", `${name} cannot be read, so its last state is shown.`, "It was read"];
  if (state === "partial") return ["Partly imported.", `Some of ${name} was left out, so counts may be low.`];
  if (name === "sentinel" && !project) {
    return [
      "The Sentinel has not swept lately.",
      "Findings that time alone opens may be missing. Check that a worker runs.",
      "It swept",
    ];
  }
  return [
    "State is out of date.",
    `The last good ${name}${project ? ` of ${project}` : ""} is shown.`,
    "It was refreshed",
  ];
}
