import type { ReactNode } from "react";

export function Field({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is among the children.
    <label className="field">
      <span>{label}</span>
      {children}
    </label>
  );
}

/** Carries parameters through a form that changes others. */
export function Hidden({ values }: { values: Record<string, string | null | undefined> }): ReactNode {
  return Object.entries(values).map(
    ([name, value]) => value && <input key={name} type="hidden" name={name} value={value} />,
  );
}
