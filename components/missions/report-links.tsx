import type { ReactNode } from "react";
import { Link } from "@/components/link";
import { paths, type Scene } from "@/components/scene";
import { REPORT_KINDS, type ReportKind } from "@/server/contract/records/mission/lessons";
import { capitalised } from "@/server/contract/wording";

export function ReportLinks({
  scene,
  id,
  current,
}: {
  scene: Scene;
  id: string;
  current?: ReportKind;
}): ReactNode {
  return (
    <nav className="report-links" aria-label="Reports">
      {REPORT_KINDS.map((kind) => (
        <Link
          key={kind}
          href={paths.view(scene, "reports", { kind }, id)}
          aria-current={kind === current ? "page" : undefined}
        >
          {capitalised(kind)}
        </Link>
      ))}
    </nav>
  );
}
