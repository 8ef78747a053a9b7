"use client";

import { type ReactNode, useActionState } from "react";
import { ErrorSummary, type FormError } from "@/components/error-summary";
import { signInAction } from "./actions";

type Props = { next: string; errors: FormError[]; children: ReactNode };

export function SignInForm({ next, errors: given, children }: Props): ReactNode {
  const [{ login, errors }, action, pending] = useActionState(signInAction, { login: "", errors: given });
  return (
    <form action={action}>
      <title>{`${errors.length > 0 ? "Error: " : ""}Sign in · Evidence Workbench`}</title>
      <ErrorSummary errors={errors} />
      {children}
      <input type="hidden" name="next" value={next} />
      <label htmlFor="login">Login</label>
      <input id="login" name="login" defaultValue={login} autoComplete="username" />
      <label htmlFor="password">Password</label>
      <input id="password" name="password" type="password" autoComplete="current-password" />
      <button type="submit" disabled={pending}>
        Sign in
      </button>
    </form>
  );
}
