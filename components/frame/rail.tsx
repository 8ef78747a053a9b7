import type { ReactNode } from "react";
import { Link } from "@/components/link";
import { paths, type Scene } from "@/components/scene";
import type { AttentionCounts } from "@/server/contract/replies/page";
import { KeysButton } from "./keys";
import { PARENT_VIEWS, TOOLS, VIEWS } from "./views";

export type RailProps = { scene: Scene; counts: AttentionCounts; signOut: () => Promise<void> };

export function Rail(props: RailProps): ReactNode {
  return (
    <div className="rail">
      <span className="brand">
        <svg width="20" height="20" viewBox="0 0 32 32" aria-hidden="true">
          <rect width="32" height="32" rx="6" />
          <path d="M7 17h4v8H7zM14 17h4v8h-4zM21 7h4v18h-4z" />
        </svg>
        Evidence Workbench
      </span>
      <Views {...props} />
      <details className="menu">
        <summary className="button">
          Menu <Count counts={props.counts} />
        </summary>
        <Views {...props} />
      </details>
    </div>
  );
}

function Views({ scene, counts, signOut }: RailProps): ReactNode {
  const [top = ""] = scene.view.split("/");
  const current = (view: string): "page" | undefined =>
    (PARENT_VIEWS[top] ?? top) === view ? "page" : undefined;
  const link = ({ view, title, key }: (typeof VIEWS)[number]): ReactNode => (
    <Link key={view} href={paths.view(scene, view)} aria-current={current(view)} data-key={key}>
      {title} {view === "attention" && <Count counts={counts} />}
    </Link>
  );
  return (
    <nav aria-label="Views">
      {VIEWS.map(link)}
      <hr />
      {TOOLS.map(link)}
      <div className="foot">
        <Link
          href={paths.view(scene, "settings", { at: null, asOf: null })}
          aria-current={current("settings")}
        >
          Settings
        </Link>
        <KeysButton />
        <form action={signOut}>
          <button type="submit">Sign out</button>
        </form>
      </div>
    </nav>
  );
}

function Count({ counts: { total, critical } }: Pick<RailProps, "counts">): ReactNode {
  return (
    total > 0 && (
      <span className={`count ${critical > 0 ? "bad" : "muted"}`}>
        {total}
        <span className="unseen">
          {critical > 0 ? ` need attention, ${critical} critical` : " need attention"}
        </span>
      </span>
    )
  );
}
