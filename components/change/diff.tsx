import type { ReactNode } from "react";
import { Children, createElement } from "react";
import { Part } from "@/components/pane/pane";
import type { ChangedFile } from "@/server/contract/records/check";
import { formatCount, inert } from "@/server/contract/wording";
import type { Hunk, Patch } from "./patch";

const TAGS = { "+": "ins", "-": "del", " ": "span" } as const;

/** Each line has its sign as well as its colour. */
export function HunkLines({ hunk: { heading, lines } }: { hunk: Hunk }): ReactNode {
  const drawn = lines.map(({ sign, text, number }) =>
    createElement(TAGS[sign], { "data-line": number }, `${sign} ${text.split("\t").map(inert).join("\t")}`),
  );
  return (
    <div className="hunk">
      {heading && <p className="muted">{heading}</p>}
      <pre>{Children.toArray(drawn)}</pre>
    </div>
  );
}

export function Size({ added, removed }: { added: number; removed: number }): ReactNode {
  return (
    <span className="size">
      <span className="good">+{formatCount(added)}</span> <span className="bad">−{formatCount(removed)}</span>
    </span>
  );
}

type Props = { title: string; files: ChangedFile[]; patch: Patch | null };

export function Files({ title, files, patch }: Props): ReactNode {
  if (files.length === 0) return null;
  return (
    <Part title={`${title} (${files.length})`}>
      {files.map((file) => {
        const hunks = patch?.hunks.get(file.path) ?? [];
        const name = (
          <>
            <code>{file.renamedFrom ? `${file.renamedFrom} → ${file.path}` : file.path}</code>{" "}
            <Size {...file} />
          </>
        );
        return hunks.length > 0 ? (
          <details key={file.path} className="file" open>
            <summary>{name}</summary>
            {hunks.map((hunk) => (
              <HunkLines key={hunk.start} hunk={hunk} />
            ))}
          </details>
        ) : (
          <p key={file.path} className="file">
            {name}{" "}
            {patch && (
              <span className="muted">
                {file.added + file.removed > 0 ? "not shown" : "no line of text changed"}
              </span>
            )}
          </p>
        );
      })}
    </Part>
  );
}
