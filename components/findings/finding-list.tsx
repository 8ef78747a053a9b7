import type { ReactNode } from "react";
import { ItemLink } from "@/components/item-link";
import { Part } from "@/components/pane/pane";
import type { Scene } from "@/components/scene";
import { Status } from "@/components/status";
import type { FindingItem } from "@/server/contract/replies/findings";

export function FindingList({ scene, findings }: { scene: Scene; findings: FindingItem[] }): ReactNode {
  return (
    findings.length > 0 && (
      <Part title="Open findings">
        <ul className="lines">
          {findings.map(({ id, severity, title, state }) => (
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
      </Part>
    )
  );
}
