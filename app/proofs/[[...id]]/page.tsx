import { listPage } from "@/app/workbench/list-page";
import { GoalTable } from "@/components/proofs/goal-table";
import { WAYS } from "@/components/table/empty";
import { goalList } from "@/server/reporting/proofs/list";

export default listPage({
  view: "proofs",
  title: "Proofs",
  list: goalList,
  finds: "Goal or commit",
  nothing: {
    title: "No goals yet",
    ways: [
      ["A goal is something that must keep working, and a proof is one run of its tests."],
      WAYS.init,
      WAYS.junit,
    ],
  },
  table: (items, { scene }) => items.length > 0 && <GoalTable scene={scene} items={items} />,
});
