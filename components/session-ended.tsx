import type { ReactNode } from "react";

export function SessionEnded(): ReactNode {
  return (
    <>
      Your session has ended.{" "}
      <a href="/signin" target="_blank" rel="noreferrer">
        Sign in in a new tab
      </a>
      , then send this again.
    </>
  );
}
