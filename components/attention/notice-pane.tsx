import type { ReactNode } from "react";
import type { PaneProps } from "@/components/pane/pane";
import { Pane, Why } from "@/components/pane/pane";
import { Status } from "@/components/status";
import type { AttentionItem } from "@/server/contract/replies/findings";

/** The detail of a row that has no other item behind it. */
export function NoticePane({ notice, ...pane }: PaneProps & { notice: AttentionItem }): ReactNode {
  const { status, title, reasons, detail, resource, project } = notice;
  const particulars = detail.replace(reasons[0]?.next ?? "", "").trim();
  return (
    <Pane {...pane} status={<Status status={status} />} title={title} scope={resource ?? project}>
      {particulars && <p>{particulars}</p>}
      <Why scene={pane.scene} reasons={reasons} />
    </Pane>
  );
}
