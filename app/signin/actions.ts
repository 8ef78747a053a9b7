"use server";

import { redirect } from "next/navigation";
import { returnPath } from "@/app/auth/address";
import { signInWith } from "@/app/auth/credentials";
import { type FormResult, refusal } from "@/components/forms/result";

const REFUSALS = {
  refused: "The login or the password is not right.",
  throttled: "Too many tries for this login. Wait a minute, then try again.",
};

export async function signInAction(_: FormResult, form: FormData): Promise<FormResult> {
  const given = {
    login: String(form.get("login") ?? "").trim(),
    password: String(form.get("password") ?? ""),
  };
  const missing = Object.entries(given).flatMap(([field, value]) =>
    value ? [] : { field, text: `Enter your ${field}.` },
  );
  if (missing.length > 0) return refusal(form, missing);

  const outcome = await signInWith(given);
  if (outcome === "signed_in") redirect(returnPath(form.get("next")));
  return refusal(form, [{ field: "password", text: REFUSALS[outcome] }]);
}

export async function spendLinkAction(form: FormData): Promise<never> {
  const token = String(form.get("token") ?? "");
  const next = returnPath(form.get("next"));
  const outcome = await signInWith({ token });
  // The link's own page says that it no longer works.
  redirect(outcome === "signed_in" ? next : `/signin/link?${new URLSearchParams({ token, next })}`);
}
