import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { returnPath, signInPath } from "@/app/auth/address";
import { currentCaller } from "@/app/auth/caller";
import { spendLinkAction } from "@/app/signin/actions";
import type { PageProps } from "@/app/workbench/request";
import { Alone } from "@/components/frame/alone";
import { sharedDatabase } from "@/db/database";
import { loginOfLink } from "@/server/access/sign-in";

/** Mail scanners and chat previews open links too, so only the button spends one. */
export default async function LinkPage({
  searchParams,
}: Pick<PageProps, "searchParams">): Promise<ReactNode> {
  const { token = "", next: wanted } = await searchParams;
  const next = returnPath(wanted);
  const login = await loginOfLink(sharedDatabase(), String(token));
  const current = (await currentCaller())?.name;
  if (!login && !current) redirect(signInPath(next, "link"));
  if (!login) {
    return (
      <Alone title="This link no longer works" error>
        <p>
          It has been used, or has expired. You are still signed in as <strong>{current}</strong>. To sign in
          as somebody else, ask an admin for a new link.
        </p>
        <p>
          <a className="button" href={next}>
            Continue as {current}
          </a>
        </p>
      </Alone>
    );
  }
  return (
    <Alone title="Sign in">
      <form className="form" action={spendLinkAction}>
        <p>
          This link signs you in as <strong>{login}</strong>. It works once.
        </p>
        {current && current !== login && (
          <div className="notice warn">
            <p>
              You are signed in as <strong>{current}</strong> now, and will be signed out of that account.
            </p>
          </div>
        )}
        <input type="hidden" name="token" value={token} />
        <input type="hidden" name="next" value={next} />
        <button type="submit" className="button primary">
          Sign in as {login}
        </button>
      </form>
    </Alone>
  );
}
