import { signInWith } from "@/app/auth/credentials";
import type { Done } from "@/components/forms/result";
import { changeUser } from "@/server/access/users";
import { UserChange } from "@/server/evidence/access";
import { parseInput } from "@/server/evidence/parse";
import type { Submission } from "./section";

export const PASSWORD_HINT = "12 characters or more.";

export async function setPassword({ db, caller }: Submission, login: string, form: FormData): Promise<Done> {
  const password = String(form.get("password") ?? "");
  const user = await changeUser(db, caller, login, parseInput(UserChange, { password }));
  if (user.id !== caller.id) return { done: `${login} has a new password, and is signed out everywhere.` };
  // The change has ended this session along with the others.
  await signInWith({ login, password });
  return { done: "Your password is set, and your other sessions have ended." };
}
