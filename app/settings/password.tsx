import type { ReactNode } from "react";
import { signInWith } from "@/app/auth/credentials";
import { Input } from "@/components/forms/controls";
import type { Done } from "@/components/forms/result";
import { requireOwnPassword } from "@/server/access/sign-in";
import { changeUser } from "@/server/access/users";
import { UserChange } from "@/server/contract/access";
import { parseInput } from "@/server/contract/parse";
import type { Submission } from "./section";

export function NewPassword({ optional = false }: { optional?: boolean }): ReactNode {
  return (
    <Input
      name="password"
      label={optional ? "Password (optional)" : "New password"}
      type="password"
      autoComplete="new-password"
      hint="12 characters or more."
      required={!optional}
    />
  );
}

export function CurrentPassword(): ReactNode {
  return (
    <Input
      name="current"
      label="Current password"
      type="password"
      autoComplete="current-password"
      hint="If you have forgotten it, another admin can set a new one, and so can “ewb user password”."
      required
    />
  );
}

export async function setPassword({ db, caller }: Submission, login: string, form: FormData): Promise<Done> {
  if (login === caller.name) await requireOwnPassword(db, caller, String(form.get("current") ?? ""));
  const password = String(form.get("password") ?? "");
  const user = await changeUser(db, caller, login, parseInput(UserChange, { password }));
  if (user.id !== caller.id) return { done: `${login} has a new password, and is signed out everywhere.` };
  // The change has ended this session along with the others.
  await signInWith({ login, password });
  return { done: "Your password is set, and your other sessions have ended." };
}
