import type { ReactNode } from "react";
import { CommitLink, ItemLink, joined, OutsideLinks } from "@/components/item-link";
import { Link } from "@/components/link";
import { Facts, Pane, type PaneProps, Part } from "@/components/pane/pane";
import { Cases } from "@/components/proofs/regression";
import { paths } from "@/components/scene";
import { Status } from "@/components/status";
import { Exact } from "@/components/time";
import type { ActivityDetail } from "@/server/contract/replies/activity";
import type { Case } from "@/server/contract/replies/proofs";
import { line, words } from "@/server/contract/wording";
import { Fate } from "./fate";
import { Payload, type PayloadAccess } from "./payload";

export function EntryPane({
  entry,
  payload,
  children,
  ...pane
}: PaneProps & { entry: ActivityDetail; payload: PayloadAccess; children: ReactNode }): ReactNode {
  const { scene } = pane;
  const { subject, sender, body, evidence, links } = entry;
  const cases = entry.type === "proof" ? ((body.cases ?? []) as Case[]) : [];
  // The payload has a part of its own.
  const reasons = entry.reasons.filter(({ code }) => !code.startsWith("payload_"));
  const said = [entry.detail, ...reasons.map(({ text }) => text)].filter(
    (text, index, all) => text && all.indexOf(text) === index,
  );
  const scope = line(`${words(entry.type)} in ${entry.project}`, `entry ${entry.seq}`);
  return (
    <Pane
      {...pane}
      status={
        <>
          <Status status={entry.result ?? "recorded"} />
          <Fate of={entry} />
        </>
      }
      title={entry.title}
      scope={scope}
    >
      {said.map((text) => (
        <p key={text}>{text}</p>
      ))}
      <Cases title="Failing and flaky cases" cases={cases} />
      <Payload scene={scene} entry={entry} {...payload} />
      {children}
      <Part title="Provenance">
        <Facts
          of={{
            About: subject && paths.item(scene, subject) && (
              <ItemLink scene={scene} {...subject}>{`The ${subject.kind}`}</ItemLink>
            ),
            Commit: typeof body.commit === "string" && <CommitLink scene={scene} commit={body.commit} />,
            "Rests on": joined(
              evidence
                .slice(0, 20)
                .map((id) => (
                  <ItemLink
                    key={id}
                    scene={scene}
                    kind="entry"
                    id={id}
                  >{`entry ${id.slice(4, 10)}`}</ItemLink>
                )),
            ),
            Links: links.length > 0 && <OutsideLinks links={links} />,
            From:
              sender.kind === "system"
                ? sender.name
                : `${sender.name}, a ${sender.kind} with the ${sender.role} role`,
            Import: entry.import && (
              <Link href={paths.view(scene, "activity", { q: entry.import.id })}>{entry.import.label}</Link>
            ),
            Known: <Exact scene={scene} at={entry.position} />,
            "Said to happen": entry.occurredAt !== entry.position && (
              <Exact scene={scene} at={entry.occurredAt} />
            ),
            Id: <code>{entry.id}</code>,
            "Chain hash": <code>{entry.hash}</code>,
          }}
        />
        <details>
          <summary>The entry's body, in schema version {entry.schemaVersion}</summary>
          <pre>{JSON.stringify(body, null, 2)}</pre>
        </details>
      </Part>
    </Pane>
  );
}
