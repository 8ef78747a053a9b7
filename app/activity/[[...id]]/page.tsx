import { listPage } from "@/app/workbench/list-page";
import { EntryTable } from "@/components/activity/entry-table";
import { WAYS } from "@/components/table/empty";
import { activityList } from "@/server/reporting/activity/list";

export default listPage({
  view: "activity",
  title: "Activity",
  list: activityList,
  finds: "Id, commit or sender",
  nothing: {
    title: "No entries yet",
    ways: [["Every record, decision and action stands here, for good."], WAYS.junit],
  },
  table: (items, { scene }) => items.length > 0 && <EntryTable scene={scene} items={items} />,
});
