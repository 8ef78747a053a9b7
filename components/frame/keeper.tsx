"use client";

import { usePathname, useRouter } from "next/navigation";
import { useEffect, useLayoutEffect, useRef } from "react";

/** Opening a row moves focus to its detail. Closing it, by a link or by Back, restores the list's place and focus. */
export function PlaceKeeper(): null {
  const pathname = usePathname();
  const last = useRef(pathname);
  const left = useRef<{ view: string; row: string; scrollY: number }>(null);

  useEffect(() => {
    function remember({ target }: MouseEvent): void {
      const row = target instanceof Element && target.closest("[data-row]")?.getAttribute("data-row");
      if (row) left.current = { view: findView(location.pathname), row, scrollY };
    }
    document.addEventListener("click", remember, true);
    return () => document.removeEventListener("click", remember, true);
  }, []);

  useLayoutEffect(() => {
    const from = last.current;
    last.current = pathname;
    if (from === pathname) return;
    const title = document.getElementById("pane-title");
    if (title) {
      if (!document.querySelector("[data-row]")?.checkVisibility()) scrollTo(0, 0);
      title.focus({ preventScroll: true });
      return;
    }
    if (findView(from) !== findView(pathname)) return;
    const id = from.split("/")[2] ?? "";
    const row =
      document.querySelector<HTMLElement>(`[data-row="${CSS.escape(id)}"]`) ??
      document.getElementById("content");
    if (left.current?.view === findView(pathname) && left.current.row === id)
      scrollTo(0, left.current.scrollY);
    row?.focus({ preventScroll: row.id === "content" });
  }, [pathname]);
  return null;
}

/** Tells the server the reader's time zone, so that times are right without a script rewriting them. */
export function ZoneKeeper({ cookie, known }: { cookie: string; known: string }): null {
  const router = useRouter();
  useEffect(() => {
    const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
    if (zone === known) return;
    // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API is missing over plain HTTP.
    document.cookie = `${cookie}=${encodeURIComponent(zone)}; path=/; max-age=31536000; samesite=lax`;
    router.refresh();
  }, [cookie, known, router]);
  return null;
}

function findView(pathname: string): string {
  return pathname.split("/")[1] ?? "";
}
