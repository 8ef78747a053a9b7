"use client";

import type { ChangeEvent, ReactNode } from "react";

/** Ticks or clears every row of a form. It needs JavaScript. */
export function TickAll({ form }: { form: string }): ReactNode {
  function onChange({ currentTarget }: ChangeEvent<HTMLInputElement>): void {
    for (const tick of document.querySelectorAll<HTMLInputElement>(`input[form="${form}"]`))
      if (tick.checked !== currentTarget.checked) tick.click();
  }
  return (
    <label className="tick">
      <input type="checkbox" onChange={onChange} /> Tick all on this page
    </label>
  );
}
