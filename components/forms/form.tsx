"use client";

import { unstable_rethrow } from "next/navigation";
import type { FormEvent } from "react";
import { createContext, Fragment, type ReactNode, useActionState, useState, useTransition } from "react";
import { Focused } from "@/components/actions/focused";
import { Command } from "@/components/copy";
import { SessionEnded } from "@/components/session-ended";
import { Status } from "@/components/status";
import type { FormResult } from "./result";
import { refusal } from "./result";

export const FormContext = createContext<{ name: string; result: FormResult }>({ name: "", result: null });

const OFFLINE = "Not saved: you are offline. Send it again when you are back.";
const UNCERTAIN =
  "No answer came, so this may or may not have been saved. Look in another tab before you send it again.";

type Shape = {
  /** Unique on its page. */
  name: string;
  /** Of the submit button. Without it, the buttons are among the children. */
  label?: string;
  look?: "primary" | "danger";
  children?: ReactNode;
};

type Submit = (previous: FormResult, form: FormData) => Promise<FormResult>;

/** A form over a server action that is not an operator's action. It works without JavaScript. */
export function Form({ submit, ...shape }: Shape & { submit: Submit }): ReactNode {
  const [posted, post] = useActionState(submit, null);
  const [heard, setHeard] = useState<FormResult>(null);
  const [pending, startSending] = useTransition();

  // Left to React, a lost connection would replace the page with an error.
  function send(form: FormData): void {
    form.set("scripted", "yes");
    const text = navigator.onLine ? UNCERTAIN : OFFLINE;
    startSending(async () => {
      const result = await submit(null, form).catch((error) => {
        unstable_rethrow(error);
        return refusal(form, [{ text }]);
      });
      startSending(() => setHeard(result));
    });
  }
  return <FormView {...shape} result={heard ?? posted} post={post} pending={pending} send={send} />;
}

type Post = (form: FormData) => void;
type ViewProps = Shape & { result: FormResult; post: Post; pending: boolean; send?: Post };

export function FormView({ name, label, look, result, post, pending, send, children }: ViewProps): ReactNode {
  function onSubmit(event: FormEvent<HTMLFormElement>): void {
    if (pending || send) event.preventDefault();
    if (!pending) send?.(new FormData(event.currentTarget, (event.nativeEvent as SubmitEvent).submitter));
  }
  return (
    <form className="form" action={post} onSubmit={onSubmit}>
      {/* The controls start afresh with each answer: from what was typed, or from what is now stored. */}
      <Fragment key={result?.id}>
        <Answer name={name} result={result} />
        <FormContext value={{ name, result }}>{children}</FormContext>
      </Fragment>
      {label && (
        <button type="submit" className={`button ${look ?? ""}`} aria-disabled={pending}>
          {pending ? "Submitting…" : label}
        </button>
      )}
    </form>
  );
}

function Answer({ name, result }: { name: string; result: FormResult }): ReactNode {
  if (!result) return null;
  if (result.errors) {
    return (
      <Focused tone="bad" alert>
        <p>
          <Status status="failed">There is a problem</Status>
        </p>
        {result.errors.map(({ text, field, isSignedOut }) => (
          <p key={text}>
            {field ? <a href={`#${name}-${field}`}>{text}</a> : text} {isSignedOut && <SessionEnded />}
          </p>
        ))}
      </Focused>
    );
  }
  return (
    <Focused tone="good">
      <p>
        <Status status="confirmed">Done.</Status> {result.done}
      </p>
      {result.secret && <Command>{result.secret}</Command>}
    </Focused>
  );
}
