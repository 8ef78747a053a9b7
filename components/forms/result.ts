const SECRETS = { current: "current password", password: "password" };

/** `field` is the name of the control that it is about. */
export type FormError = { text: string; field?: string; isSignedOut?: true };

/** `secret` is shown this once. It travels in the reply's body, and is never stored or put in a URL. */
export type Done = { done: string; secret?: string };

export type Refused = { errors: FormError[]; typed?: Record<string, string[]> };

/** Each answer has an id of its own, so that the same answer twice is announced twice. */
export type FormResult = ({ id: string } & Partial<Done & Refused>) | null;

/** Keeps what was typed, apart from passwords. Those are asked for again, or the next try would go without. */
export function refusal(form: FormData, given: FormError[]): FormResult {
  const names = [...form.keys()].filter(
    (name) => !name.startsWith("$ACTION") && !Object.hasOwn(SECRETS, name),
  );
  const typed = Object.fromEntries(names.map((name) => [name, form.getAll(name).map(String)]));
  const again = Object.entries(SECRETS)
    .filter(([field]) => form.get(field) && !given.some((error) => error.field === field))
    .map(([field, name]) => ({ field, text: `Enter the ${name} again.` }));
  return { id: String(Math.random()), errors: [...given, ...again], typed };
}
