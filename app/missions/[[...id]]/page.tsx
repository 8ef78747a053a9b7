import { listPage } from "@/app/workbench/list-page";
import { MissionTable } from "@/components/missions/mission-table";
import { missionList } from "@/server/reporting/missions/list";

export default listPage({
  view: "missions",
  title: "Missions",
  list: missionList,
  finds: "Mission or tool",
  nothing: {
    title: "No missions yet",
    ways: [
      [
        "A mission is a piece of work with tasks. Its reports are computed from its evidence, and any tool can send that through the API.",
      ],
      ["Import a project that uses Geas, Guild, Wazir or /collect:", "ewb import . --project PROJECT"],
      ["Or have its folder read every five minutes:", "ewb folder add . --project PROJECT"],
    ],
  },
  table: (items, { scene }) => items.length > 0 && <MissionTable scene={scene} items={items} />,
});
