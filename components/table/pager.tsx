import type { ReactNode } from "react";
import { Link } from "@/components/link";
import { paths, type Scene } from "@/components/scene";

export function Pager({
  scene,
  nextCursor,
  children,
}: {
  scene: Scene;
  nextCursor: string | null;
  children?: ReactNode;
}): ReactNode {
  return (
    <div className="pager inset row">
      {scene.params.cursor && <Link href={paths.list(scene, {})}>First page</Link>}
      {nextCursor && (
        <Link className="button" href={paths.list(scene, { cursor: nextCursor })}>
          Next page
        </Link>
      )}
      {children}
    </div>
  );
}
