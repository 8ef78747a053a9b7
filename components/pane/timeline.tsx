import type { ReactNode } from "react";
import { Fate } from "@/components/activity/fate";
import { ItemLink } from "@/components/item-link";
import { Link } from "@/components/link";
import { paths, type Scene } from "@/components/scene";
import { Status } from "@/components/status";
import { Clock } from "@/components/time";
import type { ActivityItem } from "@/server/contract/replies/activity";
import { line } from "@/server/contract/wording";
import { dayName, zoneName } from "@/server/lib/zone";
import { Part } from "./pane";

type Props = { scene: Scene; subject: string; entries: ActivityItem[]; title?: string };

/** The evidence in the order that it became known, each entry with who sent it. */
export function Timeline({ scene, subject, entries, title = "Evidence" }: Props): ReactNode {
  const days = entries.map(({ position }) => dayName(position, scene.zone));
  return (
    <Part title={`${title} (${zoneName(scene.snapshot.asOf, scene.zone)})`}>
      <ol className="lines">
        {entries.map(({ id, position, title, result, detail, sender, reasons }, index) => (
          <li key={id}>
            {days[index] !== days[index - 1] && <span className="day">{days[index]}</span>}
            <Clock scene={scene} at={position} />
            <span>
              <ItemLink scene={scene} kind="entry" id={id}>
                {title}
              </ItemLink>
              <span className="particulars">
                {result && <Status status={result} quiet />} <Fate of={{ reasons }} />{" "}
                {line(detail, sender.kind !== "system" && `from ${sender.name}`)}
              </span>
            </span>
          </li>
        ))}
      </ol>
      <p>
        <Link href={paths.view(scene, "activity", { subject })}>Every entry about it</Link>
      </p>
    </Part>
  );
}
