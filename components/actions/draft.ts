import { type RefObject, useEffect } from "react";

type Control = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;

// Kept outside React, since a form is made anew with each snapshot and each row that is opened.
const drafts = new Map<string, Map<string, string | boolean>>();

/** Puts back what was typed or ticked in a form of this name, and keeps what is typed from now on. */
export function useDraft(name: string, form: RefObject<HTMLFormElement | null>): void {
  useEffect(() => {
    for (const control of listControls(form.current)) {
      const kept = drafts.get(name)?.get(identify(control));
      if (kept === undefined) continue;
      Object.assign(control, typeof kept === "string" ? { value: kept } : { checked: kept });
      if (kept && control.type === "textarea") control.closest("details")?.setAttribute("open", "");
    }
    // Only what was touched is kept, so that another person's change to the rest shows.
    function keep({ target }: Event): void {
      const control = listControls(form.current).find((each) => each === target);
      if (!control) return;
      const value = "checked" in control && control.type === "checkbox" ? control.checked : control.value;
      drafts.set(name, (drafts.get(name) ?? new Map()).set(identify(control), value));
    }
    // A row's tick lies outside its form.
    document.addEventListener("input", keep);
    return () => document.removeEventListener("input", keep);
  }, [name, form]);
}

export function dropDraft(name: string): void {
  drafts.delete(name);
}

function listControls(form: HTMLFormElement | null): Control[] {
  return ([...(form?.elements ?? [])] as Control[]).filter(
    ({ name, type }) => name && !["hidden", "submit"].includes(type),
  );
}

/** A tick belongs to its row, whatever the row's revision. */
function identify({ name, type, value }: Control): string {
  return type === "checkbox" ? `${name} ${value.split("@")[0]}` : name;
}
