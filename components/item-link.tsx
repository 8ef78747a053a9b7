import { createElement, Fragment, type ReactNode } from "react";
import type { OutsideLink, Ref } from "@/server/contract/replies/common";
import { toRef } from "@/server/contract/replies/common";
import { shortCommit, words } from "@/server/contract/wording";
import { Link } from "./link";
import { paths, type Scene } from "./scene";

/** Plain text when the item has no page. */
export function ItemLink({
  scene,
  kind,
  id,
  children,
}: Ref & { scene: Scene; children: ReactNode }): ReactNode {
  const href = paths.item(scene, { kind, id });
  return href ? <Link href={href}>{children}</Link> : children;
}

export function CommitLink({ scene, commit }: { scene: Scene; commit: string }): ReactNode {
  return (
    <Link href={paths.view(scene, "search", { q: commit })}>
      <code>{shortCommit(commit)}</code>
    </Link>
  );
}

/** A sender's address becomes a link only if it is a web page. */
export function OutsideLinks({ links }: { links: OutsideLink[] }): ReactNode {
  return joined(
    links.map(({ kind, ref, url }) => {
      // The runner names its cause by an id of the workbench's, which tells a reader nothing.
      const text = `${words(kind)} ${toRef(ref) ? "" : (ref ?? "")}`.trim();
      if (!url || !/^https?:\/\//i.test(url)) return url ? `${text} (${url})` : text;
      return (
        <a key={url} href={url} rel="noreferrer">
          {text}
        </a>
      );
    }),
  );
}

/** Parts of a sentence, with a separator between those that are there. */
export function joined(parts: ReactNode[], separator = ", "): ReactNode {
  const present = parts.filter(Boolean);
  return (
    present.length > 0 &&
    createElement(
      Fragment,
      null,
      ...present.flatMap((part, index) => (index > 0 ? [separator, part] : [part])),
    )
  );
}
