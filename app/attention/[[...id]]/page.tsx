import type { ReactNode } from "react";
import { listPage } from "@/app/workbench/list-page";
import { AttentionTable } from "@/components/attention/attention-table";
import { Link } from "@/components/link";
import { paths } from "@/components/scene";
import { WAYS } from "@/components/table/empty";
import { attentionList } from "@/server/reporting/attention/list";
import { selectSummary } from "@/server/reporting/attention/summary";

export default listPage({
  view: "attention",
  title: "Attention",
  list: attentionList,
  nothing: { title: "No evidence yet", ways: [WAYS.init, WAYS.junit, WAYS.attempts, WAYS.checkout] },
  links: (scene) => (
    <>
      <Link href={paths.view(scene, "findings")}>All findings</Link>
      <Link href={paths.view(scene, "changes")}>What changed</Link>
    </>
  ),
  async table(items, { snapshot, scene, place }): Promise<ReactNode> {
    const summary = await selectSummary(snapshot, place.query);
    return (
      items.length + summary.recent.length > 0 && (
        <AttentionTable scene={scene} items={items} summary={summary} />
      )
    );
  },
});
