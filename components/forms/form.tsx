"use client";

import { createContext, Fragment, type ReactNode, useActionState } from "react";
import { Focused } from "@/components/actions/focused";
import { Command } from "@/components/copy";
import { Status } from "@/components/status";
import type { FormResult } from "./result";

export const FormContext = createContext<{ name: string; result: FormResult }>({ name: "", result: null });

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
  const [result, post, pending] = useActionState(submit, null);
  return <FormView {...shape} result={result} post={post} pending={pending} />;
}

type ViewProps = Shape & { result: FormResult; post: (form: FormData) => void; pending: boolean };

export function FormView({ name, label, look, result, post, pending, children }: ViewProps): ReactNode {
  return (
    <form className="form" action={post} onSubmit={(event) => pending && event.preventDefault()}>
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
        {result.errors.map(({ text, field }) => (
          <p key={text}>{field ? <a href={`#${name}-${field}`}>{text}</a> : text}</p>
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
