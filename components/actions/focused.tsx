"use client";

import { type ReactNode, useEffect, useRef } from "react";
import type { Tone } from "@/components/looks";

const PREFIX = "Error: ";

/** A notice that takes the focus when it appears, since the button that had it may be gone. */
export function Focused({
  tone,
  alert = false,
  children,
}: {
  tone: Tone;
  alert?: boolean;
  children: ReactNode;
}): ReactNode {
  const notice = useRef<HTMLDivElement>(null);
  useEffect(() => {
    notice.current?.focus();
    if (!alert) return;
    document.title = PREFIX + document.title.replace(PREFIX, "");
    return () => {
      document.title = document.title.replace(PREFIX, "");
    };
  }, [alert]);
  return (
    // biome-ignore lint/a11y/noAutofocus: without JavaScript, nothing else can move the focus here.
    <div autoFocus ref={notice} className={`notice ${tone}`} role={alert ? "alert" : "status"} tabIndex={-1}>
      {children}
    </div>
  );
}
