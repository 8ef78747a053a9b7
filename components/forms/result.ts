/** `field` is the name of the control that it is about. */
export type FormError = { text: string; field?: string };

/** `secret` is shown this once. It travels in the reply's body, and is never stored or put in a URL. */
export type Done = { done: string; secret?: string };

export type Refused = { errors: FormError[]; typed?: Record<string, string[]> };

/** Each answer has an id of its own, so that the same answer twice is announced twice. */
export type FormResult = ({ id: string } & Partial<Done & Refused>) | null;

/** Keeps what was typed, apart from passwords. */
export function refusal(form: FormData, errors: FormError[]): FormResult {
  const names = [...form.keys()].filter((name) => !/^\$ACTION|^(password|current)$/.test(name));
  const typed = Object.fromEntries(names.map((name) => [name, form.getAll(name).map(String)]));
  return { id: crypto.randomUUID(), errors, typed };
}
