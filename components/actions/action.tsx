import type { ReactNode } from "react";
import { Field } from "@/components/field";
import { paths, type Scene } from "@/components/scene";
import type { ActionName } from "@/server/contract/requests/action";
import { ActionForm, type ActionFormProps } from "./action-form";

export type Subject = { id: string; project: string; revision: number };

type Props = Pick<ActionFormProps, "label" | "look" | "submit" | "onward" | "focusKey" | "children"> & {
  scene: Scene;
  action: ActionName;
  subject: Subject;
  consequence: string;
  /** Further fixed fields of the request. */
  fixed?: object;
  reason?: "required" | "optional";
};

/** One action, beside its subject, with its consequence. It carries the revision that the reader sees. */
export function Action({ scene, action, subject, fixed, reason, children, ...form }: Props): ReactNode {
  if (!scene.operates.includes(subject.project)) return null;
  const requestId = crypto.randomUUID();
  return (
    <ActionForm
      {...form}
      requestId={requestId}
      request={{ ...fixed, action, subject: subject.id, expectedRevision: subject.revision }}
      back={paths.here(scene, { cursor: null })}
      folded={Boolean(reason || children)}
    >
      {children}
      {reason && (
        <Field label={reason === "required" ? "Reason" : "Reason (optional)"}>
          <textarea name="reason" rows={2} required={reason === "required"} maxLength={4000} />
        </Field>
      )}
    </ActionForm>
  );
}

/** With `project`, a reader who may not act there is told why there are no buttons. */
export function Actions({
  scene,
  project,
  children,
}: {
  scene: Scene;
  project?: string;
  children: ReactNode;
}): ReactNode {
  if (scene.snapshot.historical) return null;
  if (project === undefined || scene.operates.includes(project))
    return <div className="actions">{children}</div>;
  return (
    <p className="small muted">
      Only an operator of {project} can act on this. An admin can give you that role.
    </p>
  );
}
