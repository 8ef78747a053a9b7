import type { ReactNode } from "react";
import { paths } from "@/components/scene";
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
          {children}
        </div>
        {pane}
      </main>
      <Keys />
    </div>
  );
}
