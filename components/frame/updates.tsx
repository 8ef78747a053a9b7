"use client";

import { useRouter } from "next/navigation";
import { type ReactNode, useEffect, useState } from "react";
import { Status } from "@/components/status";
import type { Updates } from "@/server/contract/replies/common";

const POLL_MS = 4_000;

const REMEDIES = { lost: "Retry", ended: "Sign in" };

type Heard = Updates | keyof typeof REMEDIES | null;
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
        {updates === "lost" && <Status status="stale">Not connected: this may be old</Status>}
        {updates === "ended" && <Status status="stale">Your session has ended</Status>}
        {typeof updates === "object" && updates && <Count {...updates} />}
      </span>
      {updates && (
        <button type="button" className="button" onClick={show}>
          {typeof updates === "string" ? REMEDIES[updates] : "Show"}
        </button>
      )}
    </div>
  );
}

function Count({ count, critical }: Updates): ReactNode {
  const text = count === 1 ? "1 update" : `${count > 99 ? "99+" : count} updates`;
  return critical ? <Status status="critical">{`${text}, critical`}</Status> : `${text} available`;
}

function useUpdates(poll: string): Heard {
  const [updates, setUpdates] = useState<Heard>(null);
  useEffect(() => {
    const leaving = new AbortController();
    async function ask(): Promise<void> {
      if (document.hidden) return;
      const signal = AbortSignal.any([leaving.signal, AbortSignal.timeout(5 * POLL_MS)]);
      const heard = await fetch(poll, { signal })
        .then(hear)
        .catch((): Heard => "lost");
      if (!leaving.signal.aborted) setUpdates(heard);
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

async function hear(response: Response): Promise<Heard> {
  if (!response.ok) return response.status === 401 ? "ended" : "lost";
  const updates: Updates = await response.json();
  return updates.count > 0 ? updates : null;
}
