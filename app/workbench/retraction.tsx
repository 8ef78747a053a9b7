import type { ReactNode } from "react";
import { RETRACTION_PARAMS, Retraction } from "@/components/activity/retraction";
import type { Scene } from "@/components/scene";
import { sharedDatabase } from "@/db/database";
import type { Caller } from "@/server/access/caller";
import type { ActivityDetail } from "@/server/contract/replies/activity";
import { RETRACTIONS } from "@/server/contract/requests/maintenance";
import { previewRetraction } from "@/server/maintenance/retraction-preview";

type Props = { caller: Caller; scene: Scene; entry: ActivityDetail };

/** A preview needs a transaction of its own, so it is made as this renders, after the page's snapshot has closed. */
export async function RetractionPart({ caller, scene, entry }: Props): Promise<ReactNode> {
  if (!entry.record || !scene.operates.includes(entry.project)) return null;
  const action = RETRACTIONS.find((name) => scene.params[RETRACTION_PARAMS[name]] === entry.id);
  const preview = action && {
    action,
    ...(await previewRetraction(sharedDatabase(), caller, action, entry.id)),
  };
  return <Retraction scene={scene} entry={entry} preview={preview} />;
}
