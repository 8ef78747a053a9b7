import type { ReactNode } from "react";
import { Link } from "@/components/link";
import { type Params, paths, type Scene } from "@/components/scene";

type Props = { scene: Scene; span: { since: string; until: string }; where: Params; children: ReactNode };

/** A figure, as a link to the changes that it counts. */
export function Counted({ scene, span: { since, until }, where, children }: Props): ReactNode {
  return (
    <Link href={paths.view(scene, "verification", { since, until, outcome: "included", ...where })}>
      {children}
    </Link>
  );
}
