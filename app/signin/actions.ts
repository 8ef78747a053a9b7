"use server";

import { redirect } from "next/navigation";
import { returnPath } from "@/app/auth/address";
import { signInWith } from "@/app/auth/credentials";
import type { FormError } from "@/components/error-summary";

export type SignInState = { login: string; errors: FormError[] };

const REFUSALS = {
  refused: "The login or the password is not right.",
  throttled: "Too many tries for this login. Wait a minute, then try again.",
};

export async function signInAction(_: SignInState, form: FormData): Promise<SignInState> {
  const login = String(form.get("login") ?? "");
  const password = String(form.get("password") ?? "");
  const errors = Object.entries({ login: login.trim(), password })
    .filter(([, value]) => !value)
    .map(([field]) => ({ field, text: `Enter your ${field}.` }));
  if (errors.length > 0) return { login, errors };

  const outcome = await signInWith({ login, password });
  if (outcome === "signed_in") redirect(returnPath(form.get("next")));
  return { login, errors: [{ field: "password", text: REFUSALS[outcome] }] };
}
