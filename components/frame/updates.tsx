"use client";

import { useRouter } from "next/navigation";
import { type ReactNode, useEffect, useState } from "react";
import { Status } from "@/components/status";
import type { Updates } from "@/server/contract/replies/common";

const POLL_MS = 4_000;

type Props = { poll: string; present: string };

/** Says that there is more, and moves nothing until the reader asks. */
export function UpdateSignal({ poll, present }: Props): ReactNode {
  const router = useRouter();
  const updates = useUpdates(poll);
  function show(): void {
    document.querySelector<HTMLElement>("#pane-title, #content")?.focus({ preventScroll: true });
    router.replace(present, { scroll: false });
    router.refresh();
  }
  return (
    <div className="updates">
      <span role="status">
        {updates === "lost" ? (
          <Status status="stale">Not connected: this may be old</Status>
        ) : (
          updates && <Count {...updates} />
        )}
      </span>
      {updates && (
        <button type="button" className="button" onClick={show}>
          {updates === "lost" ? "Retry" : "Show"}
        </button>
      )}
    </div>
  );
}

function Count({ count, critical }: Updates): ReactNode {
  const text = count === 1 ? "1 update" : `${count > 99 ? "99+" : count} updates`;
  return critical ? <Status status="critical">{`${text}, critical`}</Status> : `${text} available`;
}

function useUpdates(poll: string): Updates | "lost" | null {
  const [updates, setUpdates] = useState<Updates | "lost" | null>(null);
  useEffect(() => {
    const leaving = new AbortController();
    async function ask(): Promise<void> {
      if (document.hidden) return;
      const signal = AbortSignal.any([leaving.signal, AbortSignal.timeout(5 * POLL_MS)]);
      const reply: Updates | null = await fetch(poll, { signal })
        .then((response) => (response.ok ? response.json() : null))
        .catch(() => null);
      if (!leaving.signal.aborted) setUpdates(reply ? (reply.count > 0 ? reply : null) : "lost");
    }
    const timer = setInterval(ask, POLL_MS);
    document.addEventListener("visibilitychange", ask, { signal: leaving.signal });
    return () => {
      clearInterval(timer);
      leaving.abort();
    };
  }, [poll]);
  return updates;
}
