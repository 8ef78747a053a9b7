import type { ReactNode } from "react";
import { Link } from "@/components/link";
import { paths, type Scene } from "@/components/scene";

type SubjectProps = { scene: Scene; id: string; title: string; children?: ReactNode };

/** A row's one ordinary link, which opens its detail, over a line of particulars. */
export function Subject({ scene, id, title, children }: SubjectProps): ReactNode {
  return (
    <>
      <Link href={paths.row(scene, id)} scroll={false} data-row={id}>
        {title}
      </Link>
      {children && <span className="detail">{children}</span>}
    </>
  );
}

/** The resource, with its project when the page shows several. */
export function Where({
  scene,
  project,
  resource,
}: {
  scene: Scene;
  project: string;
  resource?: string | null;
}): ReactNode {
  const several = scene.snapshot.projects.length > 1;
  const text =
    several && resource && !resource.startsWith(`${project}/`)
      ? `${project} · ${resource}`
      : (resource ?? project);
  return <span className="clip">{text}</span>;
}
