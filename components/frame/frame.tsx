import type { ReactNode } from "react";
import { Link } from "@/components/link";
import type { Scene } from "@/components/scene";
import { paths } from "@/components/scene";
import { Notice } from "@/components/status";
import { Exact } from "@/components/time";
import { Keys } from "./keys";
import { Rail, type RailProps } from "./rail";
import { SourceNotices } from "./source-notices";
import { HistoryBanner, Strip, type StripProps } from "./strip";
import { UpdateSignal } from "./updates";

type Props = RailProps &
  Omit<StripProps, "hiddenCritical"> & { title: string; pane?: ReactNode; children: ReactNode };

/** The rail and the strip belong to the page, not to a layout, so that they show the same snapshot as its table. */
export function Frame({ title, pane, children, counts, signOut, ...strip }: Props): ReactNode {
  const { scene } = strip;
  const { historical, watermark, asOf } = scene.snapshot;
  return (
    <div className="frame">
      <title>{`${historical ? "History: " : ""}${title} · Evidence Workbench`}</title>
      <header>
        <a className="skip button" href={pane ? "#pane-title" : "#content"}>
          Skip to content
        </a>
        <Rail scene={scene} counts={counts} signOut={signOut} />
      </header>
      <section className="context" aria-label="Context">
        {historical && <HistoryBanner scene={scene} />}
        <Strip {...strip} hiddenCritical={counts.hiddenCritical} />
        {!historical && (
          <UpdateSignal
            key={asOf}
            poll={paths.view(scene, "updates", { since: watermark })}
            present={paths.at(scene, null)}
          />
        )}
      </section>
      <main>
        <div className="listing" id="content" tabIndex={-1}>
          <SourceNotices scene={scene} />
          {scene.past && !historical && <KeptInstant scene={scene} />}
          {strip.scope.length === 0 && !scene.admin && scene.view !== "settings" ? <NoRole /> : children}
        </div>
        {pane}
      </main>
      <Keys />
    </div>
  );
}

function KeptInstant({ scene }: { scene: Scene }): ReactNode {
  return (
    <div className="notices inset">
      <Notice tone="muted">
        <p>
          This is the list as it stood when its first page was opened, on{" "}
          <Exact scene={scene} at={scene.snapshot.asOf} />.{" "}
          <Link href={paths.at(scene, null)}>See this page as it is now</Link>
        </p>
      </Notice>
    </div>
  );
}

function NoRole(): ReactNode {
  return (
    <div className="empty stack">
      <h1>You have no role in any project</h1>
      <p>So there is nothing that you may see here. Ask an admin to give you one under Settings, People.</p>
    </div>
  );
}
