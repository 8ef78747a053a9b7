"use client";

import { unstable_rethrow, useRouter } from "next/navigation";
import {
  createContext,
  type FormEvent,
  type ReactNode,
  use,
  useActionState,
  useId,
  useState,
  useTransition,
} from "react";
import { Status } from "@/components/status";
import { Focused } from "./focused";
import { type FormReply, type Submit, withRequests } from "./reply";

const SubmitContext = createContext<Submit>(async () => null);

/** Hands the server action to every form below, since components know nothing of the routes. */
export function ActionProvider({ submit, children }: { submit: Submit; children: ReactNode }): ReactNode {
  return <SubmitContext value={submit}>{children}</SubmitContext>;
}

export type ActionFormProps = {
  /** Made when the page is drawn, so a double click or a retry sends the same one. */
  requestId: string;
  /** The fixed fields of the request. */
  request: object;
  /** The page that shows the answer. */
  back: string;
  label: string;
  consequence: ReactNode;
  look?: "primary" | "danger";
  /** Behind a button, where it has fields or deserves a second look. */
  folded?: boolean;
  id?: string;
  /** For a form whose fields need reading of their own. */
  submit?: Submit;
  children?: ReactNode;
};

/** A new request id starts a fresh form. A reply without JavaScript finds its form by key, so that key is inside. */
export function ActionForm({ submit, ...props }: ActionFormProps): ReactNode {
  const shared = use(SubmitContext);
  const send = submit ?? shared;
  // Without JavaScript the form posts to the action itself.
  const [posted, post] = useActionState(send, null);
  return <Request key={props.requestId} {...props} send={send} posted={posted} post={post} />;
}

type Sending = { send: Submit; posted: FormReply; post: (form: FormData) => void };

function Request({
  requestId,
  request,
  back,
  label,
  consequence,
  look,
  folded,
  id,
  send,
  posted,
  post,
  children,
}: ActionFormProps & Sending): ReactNode {
  const router = useRouter();
  const [heard, setHeard] = useState<FormReply>(null);
  const [submitting, startSubmitting] = useTransition();
  const noteId = useId();
  const reply = submitting ? null : (heard ?? posted);

  function onSubmit(event: FormEvent<HTMLFormElement>): void {
    event.preventDefault();
    if (submitting) return;
    const form = new FormData(event.currentTarget);
    form.set("scripted", "yes");
    startSubmitting(async () => {
      const answer = await send(null, form).catch((error): FormReply => {
        unstable_rethrow(error);
        return { kind: "uncertain" };
      });
      setHeard(answer);
      if (answer?.kind !== "recorded") return;
      startSubmitting(() => {
        router.replace(answer.goTo, { scroll: false });
        // Back must not bring up a page from before the action.
        router.refresh();
      });
    });
  }

  const form = (
    <form id={id} action={post} onSubmit={onSubmit} className="stack">
      <input type="hidden" name="request" value={JSON.stringify({ ...request, requestId })} />
      <input type="hidden" name="back" value={back} />
      <Trouble reply={reply} lookUp={withRequests(back, [requestId])} />
      <p id={noteId} className={folded ? undefined : "small muted"}>
        {consequence}
      </p>
      {children}
      <button
        type="submit"
        className={`button ${look ?? (folded ? "primary" : "")}`}
        aria-disabled={submitting}
        aria-describedby={noteId}
      >
        {submitting ? "Submitting…" : label}
      </button>
    </form>
  );
  if (!folded) return form;
  return (
    <details className="action" name="action" open={posted ? true : undefined}>
      <summary className={`button ${look === "primary" ? look : ""}`}>{label}…</summary>
      {form}
    </details>
  );
}

function Trouble({ reply, lookUp }: { reply: FormReply; lookUp: string }): ReactNode {
  if (!reply || reply.kind === "recorded") return null;
  if (reply.kind === "uncertain") {
    return (
      <Focused tone="warn" alert>
        <p>
          <Status status="uncertain">Uncertain.</Status> The answer was lost, so this may or may not have been
          done. <a href={lookUp}>Look the request up</a>, or send it again: it takes effect only once.
        </p>
      </Focused>
    );
  }
  return (
    <Focused tone="bad" alert>
      <p>
        <Status status="failed">Not done.</Status> {reply.message}
      </p>
    </Focused>
  );
}
