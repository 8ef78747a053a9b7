import type { ReactNode } from "react";

type Props = { title: string; about?: ReactNode; children?: ReactNode };

/** One topic of a page of Settings. */
export function Block({ title, about, children }: Props): ReactNode {
  return (
    <div className="block">
      <div className="about">
        <h2>{title}</h2>
        {about && <p className="muted">{about}</p>}
      </div>
      {children && <div className="body">{children}</div>}
    </div>
  );
}
