import type { ReactNode } from "react";
import { Action, Actions } from "@/components/actions/action";
import { Focused } from "@/components/actions/focused";
import { ItemLink } from "@/components/item-link";
import { Link } from "@/components/link";
import { Part } from "@/components/pane/pane";
import { paths, type Scene } from "@/components/scene";
import type { ActivityDetail } from "@/server/contract/replies/activity";
import type { RetractionPreview } from "@/server/contract/replies/maintenance";
import type { Retraction as ActionName } from "@/server/contract/requests/maintenance";
import { plural } from "@/server/contract/wording";

/** The parameter that opens each preview. It holds the entry's id, so it does not follow to the next row. */
export const RETRACTION_PARAMS = {
  "evidence.retract": "retract",
  "import.retract": "retractImport",
} as const;

type Preview = RetractionPreview & { action: ActionName };
type Props = { scene: Scene; entry: ActivityDetail };

/** The action is offered only under its preview. */
export function Retraction({
  scene: given,
  entry,
  preview,
}: Props & { preview: Preview | undefined }): ReactNode {
  const { retract: _record, retractImport: _import, ...params } = given.params;
  const scene = { ...given, params };
  const standing = !entry.reasons.some(({ code }) => code === "record_retracted");
  if (!standing && !entry.import) return null;
  const link = (action: ActionName, label: string): ReactNode => (
    <Link
      className="button"
      href={paths.here(scene, { [RETRACTION_PARAMS[action]]: entry.id })}
      scroll={false}
    >
      {label}
    </Link>
  );
  return (
    <Part title="Sent by mistake?">
      {preview ? (
        <Previewed scene={scene} entry={entry} preview={preview} />
      ) : (
        <Actions scene={scene}>
          {standing && link("evidence.retract", "Preview retracting it")}
          {entry.import && link("import.retract", "Preview retracting its import")}
        </Actions>
      )}
    </Part>
  );
}

function Previewed({ scene, entry, preview }: Props & { preview: Preview }): ReactNode {
  const { action, refused, records, types, changes, moreChanges } = preview;
  if (refused) {
    return (
      <Focused tone="muted" alert={false}>
        <p>{`${refused.text} ${refused.next}`}</p>
      </Focused>
    );
  }
  const whole = action === "import.retract";
  const kinds = Object.entries(types).map(([type, count]) => plural(count, type));
  return (
    <>
      <Focused tone="accent" alert={false}>
        <p>
          <strong>Preview.</strong> Retracting {kinds.join(", ")}
          {whole && ` from ${entry.import?.label}`}
          {changes.length > 0 ? " would change:" : " would change no rate, level, goal state or finding."}
        </p>
        {changes.map(({ subject, name, before, after }) => (
          <p key={subject.id}>
            <ItemLink scene={scene} {...subject}>
              {name}
            </ItemLink>
            <br />
            Now: {before}
            <br />
            After: <strong>{after}</strong>
          </p>
        ))}
        {moreChanges > 0 && <p>And {plural(moreChanges, "more change")}.</p>}
      </Focused>
      <Actions scene={scene}>
        <Action
          scene={scene}
          action={action}
          subject={entry}
          fixed={whole ? { records } : {}}
          label={`Retract ${plural(records, "record")}`}
          look="danger"
          reason="required"
          consequence="It cannot be undone. Past views stay as they were, and no revoke is lifted."
        />
        <Link className="button" href={paths.here(scene)} scroll={false}>
          Close the preview
        </Link>
      </Actions>
    </>
  );
}
