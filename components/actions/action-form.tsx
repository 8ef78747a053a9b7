"use client";

import { unstable_rethrow, useRouter } from "next/navigation";
import {
  createContext,
  type FormEvent,
  type ReactNode,
  use,
  useActionState,
  useId,
  useRef,
  useState,
  useTransition,
} from "react";
import { Hidden } from "@/components/field";
import { Link } from "@/components/link";
import { SessionEnded } from "@/components/session-ended";
import { Status } from "@/components/status";
import { dropDraft, useDraft } from "./draft";
import { Focused } from "./focused";
import { type FormReply, LOOK_UP_PARAM, rowRequestId, type Submit, withRequests } from "./reply";

const SubmitContext = createContext<Submit>(async () => null);

/** Hands the server action to every form below, since components know nothing of the routes. */
export function ActionProvider({ submit, children }: { submit: Submit; children: ReactNode }): ReactNode {
  return <SubmitContext value={submit}>{children}</SubmitContext>;
}

export type ActionFormProps = {
  /** Made when the page is drawn, so a double click or a retry sends the same one. */
  requestId: string;
  /** The fixed fields of the request. */
  request: Record<string, unknown>;
  /** The page that shows the answer. */
  back: string;
  /** The page that shows it instead, if it was done. */
  onward?: string;
  /** The letter that moves the focus to its button. */
  focusKey?: string;
  label: string;
  consequence: ReactNode;
  look?: "primary" | "danger";
  /** In place of the one button: by choice, the label of a button that makes it. The first has the look. */
  choices?: Record<string, string>;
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
  onward,
  focusKey,
  label,
  consequence,
  look,
  choices,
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
  const [sentIds, setSentIds] = useState([requestId]);
  const noteId = useId();
  const element = useRef<HTMLFormElement>(null);
  const draft = [request.action, request.subject, label].join();
  useDraft(draft, element);
  const reply = submitting ? null : (heard ?? posted);

  function onSubmit(event: FormEvent<HTMLFormElement>): void {
    event.preventDefault();
    if (submitting) return;
    const form = new FormData(event.currentTarget, (event.nativeEvent as SubmitEvent).submitter);
    form.set("scripted", "yes");
    if (form.has("subject"))
      setSentIds(form.getAll("subject").map((row) => rowRequestId(requestId, String(row))));
    startSubmitting(async () => {
      const answer = await send(null, form).catch((error): FormReply => {
        unstable_rethrow(error);
        return { kind: "uncertain" };
      });
      setHeard(answer);
      if (answer?.kind !== "recorded") return;
      if (answer.isDone) dropDraft(draft);
      startSubmitting(() => {
        router.replace(answer.goTo, { scroll: false });
        // Back must not bring up a page from before the action.
        router.refresh();
      });
    });
  }

  const button = {
    type: "submit",
    className: `button ${look ?? (folded ? "primary" : "")}`,
    "aria-disabled": submitting,
    "aria-describedby": noteId,
    "data-focus": focusKey,
  } as const;
  const form = (
    <form ref={element} id={id} action={post} onSubmit={onSubmit} className="stack">
      <input type="hidden" name="request" value={JSON.stringify({ ...request, requestId })} />
      <input type="hidden" name="back" value={back} />
      <Hidden values={{ onward }} />
      <Trouble reply={reply} lookUp={withRequests(back, sentIds, LOOK_UP_PARAM)} />
      <p id={noteId} className={folded ? undefined : "small muted"}>
        {consequence}
      </p>
      {children}
      {choices ? (
        <div className="row">
          {Object.entries(choices).map(([choice, text], index) => (
            <button
              key={choice}
              {...button}
              {...(index > 0 && { className: "button" })}
              name="choice"
              value={choice}
            >
              {submitting && index === 0 ? "Submitting…" : text}
            </button>
          ))}
        </div>
      ) : (
        <button {...button}>{submitting ? "Submitting…" : label}</button>
      )}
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
          done. <Link href={lookUp}>Look the request up</Link>, or send it again: it takes effect only once.
        </p>
      </Focused>
    );
  }
  return (
    <Focused tone="bad" alert>
      <p>
        <Status status="failed">Not done.</Status> {"message" in reply && reply.message}
        {reply.kind === "signed_out" && <SessionEnded />}
        {reply.kind === "resent" && (
          <>
            This form was sent before with other values, and that was answered.{" "}
            <Link href={lookUp}>See that answer</Link>
          </>
        )}
      </p>
    </Focused>
  );
}
