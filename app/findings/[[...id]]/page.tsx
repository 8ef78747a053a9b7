import { submitForEach } from "@/app/workbench/actions";
import { listPage } from "@/app/workbench/list-page";
import { FindingTable } from "@/components/findings/finding-table";
import { Link } from "@/components/link";
import { paths } from "@/components/scene";
import { WAYS } from "@/components/table/empty";
import { findingList } from "@/server/reporting/findings/list";

export default listPage({
  view: "findings",
  title: "Findings",
  list: findingList,
  finds: "Title or detector",
  nothing: {
    title: "No findings yet",
    ways: [
      ["The Sentinel has found nothing in the evidence that it has, and knows nothing of the rest."],
      WAYS.junit,
    ],
  },
  links: (scene) => <Link href={paths.view(scene, "attention")}>Back to Attention</Link>,
  table: (items, { scene }) =>
    items.length > 0 && <FindingTable scene={scene} items={items} submitForEach={submitForEach} />,
});
