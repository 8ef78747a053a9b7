import type { ReactNode } from "react";
import { Link } from "@/components/link";
import type { Params } from "@/components/scene";
import { paths, type Scene } from "@/components/scene";

export function Pager({
  scene,
  next,
  children,
}: {
  scene: Scene;
  next: Params | null;
  children?: ReactNode;
}): ReactNode {
  return (
    <div className="pager inset row">
      {scene.params.after && <Link href={paths.list(scene, {})}>First page</Link>}
      {next && (
        <Link className="button" href={paths.list(scene, next)}>
          Next page
        </Link>
      )}
      {children}
    </div>
  );
}
