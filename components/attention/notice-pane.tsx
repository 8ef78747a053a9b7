import type { ReactNode } from "react";
import type { PaneProps } from "@/components/pane/pane";
import { Pane } from "@/components/pane/pane";
import { Status } from "@/components/status";
import type { AttentionItem } from "@/server/contract/replies/findings";

/** The detail of a row that has no other item behind it. */
export function NoticePane({ notice, ...pane }: PaneProps & { notice: AttentionItem }): ReactNode {
  const { status, title, reasons, detail, resource, project } = notice;
  return (
    <Pane {...pane} status={<Status status={status} />} title={title} scope={resource ?? project}>
      <p>{reasons.map(({ text }) => text).join(" ")}</p>
      <p>{detail}</p>
    </Pane>
  );
}
