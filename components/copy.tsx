"use client";

import { type MouseEvent, type ReactNode, useState } from "react";

const SHOWN_MS = 2_000;

function useCopy(): [copied: boolean, copy: (text: string) => void] {
  const [copied, setCopied] = useState(false);
  function copy(text: string): void {
    void navigator.clipboard?.writeText(text).then(() => {
      setCopied(true);
      setTimeout(() => setCopied(false), SHOWN_MS);
    });
  }
  return [copied, copy];
}

/** Where there is no clipboard, it is an ordinary link, and the address bar has the copy. */
export function CopyLink({ href }: { href: string }): ReactNode {
  const [copied, copy] = useCopy();
  function onClick(event: MouseEvent<HTMLAnchorElement>): void {
    if (!navigator.clipboard) return;
    event.preventDefault();
    copy(event.currentTarget.href);
  }
  return (
    <a href={href} onClick={onClick} aria-live="polite">
      {copied ? "Link copied" : "Copy link"}
    </a>
  );
}

/** A command, or any other text that is meant to be pasted. */
export function Command({ children }: { children: string }): ReactNode {
  const [copied, copy] = useCopy();
  return (
    <div className="command">
      <pre>{children}</pre>
      <button type="button" className="link" onClick={() => copy(children)} aria-live="polite">
        {copied ? "Copied" : "Copy"}
      </button>
    </div>
  );
}
