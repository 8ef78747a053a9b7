import { listPage } from "@/app/workbench/list-page";
import { WAYS } from "@/components/table/empty";
import { AttemptTable } from "@/components/verification/attempt-table";
import { verificationList } from "@/server/reporting/verification/list";

export default listPage({
  view: "verification",
  title: "Verification",
  list: verificationList,
  finds: "Attempt, title or commit",
  nothing: {
    title: "No attempts yet",
    ways: [
      ["Each try by an agent stands here, with what independent checks made of it."],
      WAYS.init,
      WAYS.attempts,
    ],
  },
  table: (items, { scene }) => items.length > 0 && <AttemptTable scene={scene} items={items} />,
});
