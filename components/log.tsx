import { stripVTControlCharacters } from "node:util";
import Anser from "anser";
import type { ReactNode } from "react";
import { Children, createElement } from "react";

// A terminal's colours as the page's own, which can be read in light and dark.
const TONES: Record<string, string> = {
  red: "bad",
  green: "good",
  yellow: "warn",
  blue: "accent",
  cyan: "accent",
  magenta: "accent",
  black: "muted",
};

/** A program's output, with its colours. */
export function Log({ children }: { children: string }): ReactNode {
  const runs = Anser.ansiToJson(children, { use_classes: true, remove_empty: true }).map(
    ({ content, fg, bg, decorations }) => {
      const text = stripVTControlCharacters(content);
      const tone =
        TONES[(bg ?? fg)?.split("-").at(-1) ?? ""] ?? (decorations.includes("dim") ? "muted" : undefined);
      const isBold = decorations.includes("bold");
      return tone || isBold ? createElement(isBold ? "strong" : "span", { className: tone }, text) : text;
    },
  );
  return <pre>{Children.toArray(runs)}</pre>;
}
