import type { ReactNode } from "react";

/** A page that has no snapshot to show, and so no frame. */
export function Alone({
  title,
  error,
  children,
}: {
  title: string;
  error?: boolean;
  children: ReactNode;
}): ReactNode {
  return (
    <main className="alone">
      <title>{`${error ? "Error: " : ""}${title} · Evidence Workbench`}</title>
      <p className="muted">Evidence Workbench</p>
      <h1>{title}</h1>
      {children}
    </main>
  );
}
