import type { ReactNode } from "react";
import { renderPage } from "@/app/workbench/render";
import type { PageProps } from "@/app/workbench/request";
import { CopyLink } from "@/components/copy";
import { Heading } from "@/components/frame/heading";
import { Overview } from "@/components/overview/overview";
import { PeriodForm } from "@/components/period-form";
import { ProjectPicks } from "@/components/project-picks";
import { paths } from "@/components/scene";
import type { Micros } from "@/server/lib/time";
import { startOfWeek } from "@/server/lib/zone";
import { selectOverview } from "@/server/reporting/overview/overview";
import { authorizedKeys } from "@/server/reporting/snapshot";

export default function OverviewPage(props: PageProps): Promise<ReactNode> {
  return renderPage({ view: "overview" }, props, async ({ snapshot, scene, place: { query } }) => {
    const overview = await selectOverview(snapshot, { ...query, zone: scene.zone });
    const { since, until } = overview.period;
    const weeksBack = (weeks: number): Micros => startOfWeek(snapshot.asOf, scene.zone, -weeks);
    // A copied link names its period, since its reader's week may begin at another hour.
    const fixed = { ...scene, params: { ...scene.params, since, until } };
    const children = (
      <>
        <Heading title="Overview" links={<CopyLink href={paths.exact(fixed)} />}>
          <ProjectPicks scene={scene} keys={authorizedKeys(snapshot)} />
        </Heading>
        <PeriodForm
          scene={scene}
          picks={[
            { label: snapshot.historical ? "That week" : "This week", since: weeksBack(0) },
            {
              label: snapshot.historical ? "The week before" : "Last week",
              since: weeksBack(1),
              until: weeksBack(0) - 1,
            },
            { label: "4 weeks", since: null },
            { label: "12 weeks", since: weeksBack(11) },
          ]}
          since={since}
          end={{ name: "until", value: query.until }}
          submit="Show period"
        />
        <Overview scene={scene} overview={overview} />
      </>
    );
    return { title: "Overview", children };
  });
}
