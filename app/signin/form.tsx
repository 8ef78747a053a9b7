"use client";

import { type ReactNode, useActionState } from "react";
import { Command } from "@/components/copy";
import { Input } from "@/components/forms/controls";
import { FormView } from "@/components/forms/form";
import type { FormResult } from "@/components/forms/result";
import { Alone } from "@/components/frame/alone";
import { signInAction } from "./actions";

type Props = { next: string; provider: string | undefined; failure: FormResult };

export function SignIn({ next, provider, failure }: Props): ReactNode {
  const [result, post, pending] = useActionState(signInAction, failure);
  return (
    <Alone title="Sign in" error={result !== null}>
      <FormView
        name="sign-in"
        label="Sign in"
        look={provider ? undefined : "primary"}
        {...{ result, post, pending }}
      >
        {provider && (
          <>
            <a className="button primary" href={`/signin/oidc?${new URLSearchParams({ next })}`}>
              Continue with {provider}
            </a>
            <p className="or small muted">or with a password</p>
          </>
        )}
        <input type="hidden" name="next" value={next} />
        <Input name="login" label="Login" autoComplete="username" autoCapitalize="none" />
        <Input name="password" label="Password" type="password" autoComplete="current-password" />
      </FormView>
      <div className="part">
        <p>
          <strong>No password?</strong> Ask an admin for a sign-in link, or make one on the server’s machine:
        </p>
        <Command>ewb user link</Command>
        <p className="small muted">
          That is for the first admin; add a login for anybody else. In a checkout, “npm run -s ewb --” stands
          for “ewb”.
        </p>
      </div>
    </Alone>
  );
}
