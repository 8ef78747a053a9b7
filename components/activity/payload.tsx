import type { ReactNode } from "react";
import { Action, Actions } from "@/components/actions/action";
import { Link } from "@/components/link";
import { Log } from "@/components/log";
import { Part } from "@/components/pane/pane";
import { paths, type Scene } from "@/components/scene";
import { Notice, Status } from "@/components/status";
import type { ActivityDetail } from "@/server/contract/replies/activity";

/** Whether the reader may open the payload, and its text once they have. */
export type PayloadAccess = { opens: boolean; text: string | null };

const GONE = {
  expired: ["stale", "Payload expired.", "It was kept for the project's retention time."],
  redacted: ["retracted", "Payload redacted.", "An operator removed it."],
} as const;

export function Payload({
  scene,
  entry,
  opens,
  text,
}: PayloadAccess & { scene: Scene; entry: ActivityDetail }): ReactNode {
  const { payload } = entry;
  if (!payload) return null;
  if (payload.state !== "kept") {
    const [status, label, why] = GONE[payload.state];
    return (
      <Part title="Payload">
        <Notice tone={payload.state === "expired" ? "warn" : "muted"}>
          <p>
            <Status status={status}>{label}</Status> {why} The entry, its digest and every count stay as they
            were.
          </p>
        </Notice>
      </Part>
    );
  }
  return (
    <Part title="Payload">
      <p>
        {Math.ceil(payload.bytes / 1024).toLocaleString("en")} KiB
        {payload.cut && ", of which the head and the tail are kept"}.{" "}
        {!opens && "Only an operator may open it."}
        {opens && text === null && (
          <Link href={paths.here(scene, { payload: entry.id })} scroll={false}>
            Open it
          </Link>
        )}
      </p>
      {text !== null && <Log>{text}</Log>}
      <Actions scene={scene}>
        <Action
          scene={scene}
          action="payload.redact"
          subject={entry}
          label="Redact"
          look="danger"
          reason="required"
          consequence="Deletes this text for good, from every entry of the project that carries it. The entries and every count stay."
        />
      </Actions>
    </Part>
  );
}
