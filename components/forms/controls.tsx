"use client";

import { type ComponentProps, type ReactNode, use } from "react";
import { FormContext } from "./form";

type Labelled = { name: string; label: string; hint?: string };
export type Option = { value: string; label: string };

type Control = {
  /** What was sent last time, if that was refused. */
  typed: string[] | undefined;
  notes: ReactNode;
  attributes: { id: string; "aria-describedby": string | undefined };
  invalid: true | undefined;
};

function useControl({ name, hint }: Labelled): Control {
  const { name: form, result } = use(FormContext);
  const id = `${form}-${name}`;
  const error = result?.errors?.find(({ field }) => field === name)?.text;
  const notes = (error || hint) && (
    <span id={`${id}-notes`} className="notes small">
      {error && <strong className="bad">{error}</strong>}
      {hint && <span className="muted">{hint}</span>}
    </span>
  );
  return {
    typed: result?.typed && (result.typed[name] ?? []),
    notes,
    attributes: { id, "aria-describedby": notes ? `${id}-notes` : undefined },
    invalid: error ? true : undefined,
  };
}

export function Input({ label, hint, ...input }: Labelled & ComponentProps<"input">): ReactNode {
  const { typed, notes, attributes, invalid } = useControl({ name: input.name, label, hint });
  return (
    <div className="field">
      <label htmlFor={attributes.id}>{label}</label>
      <input
        autoComplete="off"
        spellCheck={false}
        {...input}
        {...attributes}
        aria-invalid={invalid}
        required={input.required || (invalid && input.type === "password")}
        defaultValue={typed?.[0] ?? input.defaultValue}
      />
      {notes}
    </div>
  );
}

export function Select({
  options,
  value,
  ...labelled
}: Labelled & { options: Option[]; value?: string }): ReactNode {
  const { typed, notes, attributes, invalid } = useControl(labelled);
  return (
    <div className="field">
      <label htmlFor={attributes.id}>{labelled.label}</label>
      <select name={labelled.name} {...attributes} aria-invalid={invalid} defaultValue={typed?.[0] ?? value}>
        {options.map((option) => (
          <option key={option.value} value={option.value}>
            {option.label}
          </option>
        ))}
      </select>
      {notes}
    </div>
  );
}

export function Checks({
  options,
  values = [],
  ...labelled
}: Labelled & { options: Option[]; values?: string[] }): ReactNode {
  const { typed, notes, attributes } = useControl(labelled);
  return (
    <fieldset className="field" {...attributes}>
      <legend>{labelled.label}</legend>
      <div className="checks">
        {options.map(({ value, label }) => (
          <label key={value}>
            <input
              type="checkbox"
              name={labelled.name}
              value={value}
              defaultChecked={(typed ?? values).includes(value)}
            />
            {label}
          </label>
        ))}
      </div>
      {notes}
    </fieldset>
  );
}
