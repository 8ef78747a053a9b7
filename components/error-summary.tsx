"use client";

import { type ReactNode, useEffect, useRef } from "react";

/** `field` is the id of the control that it is about. */
export type FormError = { text: string; field?: string };

/** Stands on top of a form and takes the focus, each time that the form is refused. */
export function ErrorSummary({ errors }: { errors: FormError[] }): ReactNode {
  const summary = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (errors.length > 0) summary.current?.focus();
  }, [errors]);
  if (errors.length === 0) return null;
  return (
    // biome-ignore lint/a11y/noAutofocus: without JavaScript, nothing else can move the focus here.
    <div ref={summary} className="error-summary" role="alert" tabIndex={-1} autoFocus>
      <strong>There is a problem</strong>
      <ul>
        {errors.map(({ text, field }) => (
          <li key={text}>{field ? <a href={`#${field}`}>{text}</a> : text}</li>
        ))}
      </ul>
    </div>
  );
}
