import type { ReactNode } from "react";
import { drawPane } from "@/app/workbench/panes";
import { renderPage } from "@/app/workbench/render";
import type { PageProps } from "@/app/workbench/request";
import { ChangeTable } from "@/components/changes/change-table";
import { CopyLink } from "@/components/copy";
import { Heading } from "@/components/frame/heading";
import { PeriodForm } from "@/components/period-form";
import { paths } from "@/components/scene";
import { loadLastVisit } from "@/server/access/visits";
import { DAY, formatTime, type Micros, micros } from "@/server/lib/time";
import { startOfDay } from "@/server/lib/zone";
import { selectChanges } from "@/server/reporting/changes/changes";

export default function ChangesPage(props: PageProps): Promise<ReactNode> {
  return renderPage({ view: "changes" }, props, async (drawing) => {
    const { snapshot, scene, place } = drawing;
    const visited = await loadLastVisit(snapshot.tx, snapshot.caller);
    const lastVisit = visited && visited < snapshot.asOf ? visited : null;
    const since = place.query.since ? micros(place.query.since) : (lastVisit ?? snapshot.asOf - DAY);
    // A copied link names the instant, since its reader's last visit is another.
    const fixed = { ...scene, params: { ...scene.params, since: formatTime(since) } };
    const pane = await drawPane({ ...drawing, scene: fixed });
    const daysBack = (days: number): Micros => startOfDay(snapshot.asOf, scene.zone, -days);
    const children = (
      <>
        <Heading title="What changed" links={<CopyLink href={paths.exact(fixed)} />} />
        <PeriodForm
          scene={scene}
          picks={[
            { label: lastVisit ? "Since your last visit" : "Last 24 hours", since: null },
            { label: snapshot.historical ? "That day" : "Today", since: daysBack(0) },
            { label: snapshot.historical ? "Since the day before" : "Since yesterday", since: daysBack(1) },
            { label: "Last 7 days", since: daysBack(7) },
            { label: "Last 30 days", since: daysBack(30) },
          ]}
          since={formatTime(since)}
          end={{ name: "when", value: snapshot.historical ? scene.snapshot.asOf : undefined }}
          submit="Show changes"
        />
        {since > snapshot.asOf ? (
          <div className="empty stack">
            <h2>The period ends before it starts</h2>
            <p>Choose an earlier start, or a later end.</p>
          </div>
        ) : (
          <ChangeTable scene={scene} reply={await selectChanges(snapshot, since)} />
        )}
      </>
    );
    return { title: pane ? `${pane.title} · What changed` : "What changed", children, pane: pane?.node };
  });
}
