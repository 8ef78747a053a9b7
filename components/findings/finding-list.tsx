import type { ReactNode } from "react";
import { AndMore } from "@/components/and-more";
import { ItemLink } from "@/components/item-link";
import { Link } from "@/components/link";
import { Part } from "@/components/pane/pane";
import { paths, type Scene } from "@/components/scene";
import { Status } from "@/components/status";
import type { FindingItem } from "@/server/contract/replies/findings";

const FINDINGS_SHOWN = 20;

/** `count` is for a list that has been cut already. */
export function FindingList({
  scene,
  findings,
  count = findings.length,
}: {
  scene: Scene;
  findings: FindingItem[];
  count?: number;
}): ReactNode {
  return (
    findings.length > 0 && (
      <Part title="Open findings">
        <ul className="lines">
          {findings.slice(0, FINDINGS_SHOWN).map(({ id, severity, title, state }) => (
            <li key={id}>
              <Status status={severity} />
              <span>
                <ItemLink scene={scene} kind="finding" id={id}>
                  {title}
                </ItemLink>
                {state !== "active" && <span className="muted"> · {state}</span>}
              </span>
            </li>
          ))}
        </ul>
        <AndMore count={count - Math.min(findings.length, FINDINGS_SHOWN)}>
          <Link href={paths.view(scene, "findings", { state: "open" })}>See the open findings</Link>
        </AndMore>
      </Part>
    )
  );
}
