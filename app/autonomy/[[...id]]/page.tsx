import { listPage } from "@/app/workbench/list-page";
import { CohortTable } from "@/components/autonomy/cohort-table";
import { Link } from "@/components/link";
import { paths } from "@/components/scene";
import { WAYS } from "@/components/table/empty";
import { cohortList } from "@/server/reporting/autonomy/list";

export default listPage({
  view: "autonomy",
  title: "Autonomy",
  list: cohortList,
  finds: "Agent, model or resource",
  nothing: {
    title: "No cohorts yet",
    ways: [
      ["A cohort is one agent set-up on one resource. It appears with its first attempt."],
      WAYS.init,
      WAYS.attempts,
    ],
  },
  links: (scene) => <Link href={paths.view(scene, "compare")}>Compare models</Link>,
  table: (items, { scene }) => items.length > 0 && <CohortTable scene={scene} items={items} />,
});
