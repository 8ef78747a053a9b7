import type { ReactNode } from "react";
import { missing } from "@/app/workbench/refusal";
import { renderPage } from "@/app/workbench/render";
import type { PageProps } from "@/app/workbench/request";
import { ReportPage } from "@/components/missions/report-page";
import { REPORT_KINDS } from "@/server/contract/records/mission/lessons";
import { findMission } from "@/server/reporting/missions/item";
import { selectReport } from "@/server/reporting/missions/report";

export default function Page(props: PageProps): Promise<ReactNode> {
  return renderPage({ view: "reports" }, props, async ({ snapshot, scene, place }) => {
    const kind = REPORT_KINDS.find((each) => each === (scene.params.kind ?? "health"));
    if (!scene.selected || !kind) missing();
    const { title, blocks } = await selectReport(snapshot, scene.selected, kind, place.query);
    const mission = (await findMission(snapshot, scene.selected)) ?? missing();
    return {
      title: `${title} · ${mission.key}`,
      children: <ReportPage scene={scene} mission={mission} kind={kind} blocks={blocks} />,
    };
  });
}
