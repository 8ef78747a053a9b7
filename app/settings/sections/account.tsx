import type { ReactNode } from "react";
import { signOutAction } from "@/app/auth/actions";
import { CurrentPassword, NewPassword, setPassword } from "@/app/settings/password";
import { type Section, submit } from "@/app/settings/section";
import { Form } from "@/components/forms/form";
import type { FormResult } from "@/components/forms/result";
import { Block } from "@/components/settings/block";
import { accessWords } from "@/components/settings/roles";
import { hasPassword } from "@/server/access/sign-in";

export const account: Section = {
  slug: "account",
  title: "Your account",
  adminsOnly: false,
  async draw({ db, snapshot: { caller } }): Promise<ReactNode> {
    const has = await hasPassword(db, caller);
    return (
      <>
        <Block
          title="Your account"
          about={`${accessWords({ ...caller, roles: Object.fromEntries(caller.roles) })}.`}
        >
          <form className="form" action={signOutAction}>
            <p>
              Signed in as <strong>{caller.name}</strong>.
            </p>
            <button type="submit" className="button">
              Sign out
            </button>
          </form>
        </Block>
        <Block
          title="Password"
          about={
            has
              ? "A new one ends your other sessions."
              : "You have none yet. With one, you can sign in without a link."
          }
        >
          <Form name="own" submit={changePassword} label="Set password" look="primary">
            <input hidden readOnly name="username" autoComplete="username" value={caller.name} />
            {has && <CurrentPassword />}
            <NewPassword />
          </Form>
        </Block>
      </>
    );
  },
};

async function changePassword(_: FormResult, form: FormData): Promise<FormResult> {
  "use server";
  return submit(form, (submission) => setPassword(submission, submission.caller.name, form));
}
