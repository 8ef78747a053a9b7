"use client";

import { Fragment, type ReactNode, useEffect, useState } from "react";
import { TOOLS, VIEWS } from "./views";

const OFF = "ewb.keys-off";
const CHORD_MS = 1_500;

const HELP = [
  ["j", "Next row"],
  ["k", "Previous row"],
  ["Enter", "Open the row"],
  ["Esc", "Close the detail"],
  ["/", "Search or filter"],
  ["a, r", "Move to Accept or Reject. Enter decides"],
  ["n", "Next change that waits"],
  ["Ctrl K", "Find anything"],
  ...[...VIEWS, ...TOOLS].map(({ key, title }) => [`g ${key}`, title]),
  ["?", "This help"],
];

const find = (selector: string): HTMLElement | null => document.querySelector(selector);
const showHelp = (): void => document.querySelector<HTMLDialogElement>("#keys")?.showModal();

const LETTERS: Record<string, () => void> = {
  j: () => step(1),
  k: () => step(-1),
  "/": () => (find("main input[type=search]") ? find("main input[type=search]")?.focus() : go("s")),
  a: () => find("[data-focus=a]")?.focus(),
  r: () => find("[data-focus=r]")?.focus(),
  n: () => find("[data-follow=n]")?.click(),
  "?": showHelp,
};

export function KeysButton(): ReactNode {
  return (
    <button type="button" onClick={showHelp}>
      Keyboard
    </button>
  );
}

/** Keys only move and open. None of them writes. */
export function Keys(): ReactNode {
  const [on, setOn] = useState(true);
  useEffect(() => setOn(!localStorage.getItem(OFF)), []);
  useEffect(() => {
    const listener = listen(on);
    document.addEventListener("keydown", listener);
    return () => document.removeEventListener("keydown", listener);
  }, [on]);

  function toggle(): void {
    localStorage.setItem(OFF, on ? "yes" : "");
    setOn(!on);
  }
  return (
    <dialog id="keys" aria-labelledby="keys-title">
      <form method="dialog" className="stack">
        <h2 id="keys-title">Keyboard</h2>
        <dl className="facts">
          {HELP.map(([keys, does]) => (
            <Fragment key={keys}>
              <dt>
                <kbd>{keys}</kbd>
              </dt>
              <dd>{does}</dd>
            </Fragment>
          ))}
        </dl>
        <label>
          <input type="checkbox" checked={on} onChange={toggle} /> Use single-key shortcuts
        </label>
        <div>
          <button type="submit" className="button">
            Close
          </button>
        </div>
      </form>
    </dialog>
  );
}

function listen(letters: boolean): (event: KeyboardEvent) => void {
  let chordUntil = 0;
  return (event) => {
    const { key, target, timeStamp } = event;
    const run = (command: (() => void) | undefined): void => {
      if (command) event.preventDefault();
      command?.();
    };
    if (find("dialog[open]") || !(target instanceof Element)) return;
    if (event.ctrlKey || event.metaKey || event.altKey)
      return run(key === "k" && !event.altKey ? () => go("s") : undefined);
    if (key === "Escape") return close(target);
    if (!letters || target.closest("input:not([type=checkbox]), select, textarea")) return;
    const chord = timeStamp < chordUntil;
    chordUntil = key === "g" ? timeStamp + CHORD_MS : 0;
    run(chord && /^[a-z]$/.test(key) ? () => go(key) : LETTERS[key]);
  };
}

function go(key: string): void {
  find(`[data-key="${key}"]`)?.click();
}

function step(by: number): void {
  const rows = [...document.querySelectorAll<HTMLElement>("[data-row]")];
  const from = document.activeElement?.closest("tr") ?? find("tr[aria-current]");
  const at = rows.findIndex((row) => from?.contains(row));
  rows[at < 0 ? 0 : at + by]?.focus();
}

/** The innermost thing that is open closes first, and a half-filled field is left alone. */
function close(target: Element): void {
  const open = target.closest("details[open]");
  if (open) {
    open.removeAttribute("open");
    open.querySelector("summary")?.focus();
  } else if (!target.closest("input, select, textarea")) find("[data-close]")?.click();
}
