import type { ReactNode } from "react";
import { Command } from "@/components/copy";
import type { Scene } from "@/components/scene";
import { activeFilters, ClearFilters } from "./filters";

/** What a list says before anything has come: a heading, and each way to bring something in. */
export type Nothing = { title: string; ways: [sentence: string, command?: string][] };

export function Empty({ scene, nothing }: { scene: Scene; nothing: Nothing }): ReactNode {
  if (activeFilters(scene).some((name) => name !== "project")) {
    return (
      <div className="empty stack">
        <h2>No matches</h2>
        <p>
          Nothing matches these filters, which says nothing about the rest. <ClearFilters scene={scene} />
        </p>
      </div>
    );
  }
  if (scene.snapshot.historical) {
    return (
      <div className="empty stack">
        <h2>Nothing was known yet</h2>
        <p>None of this had reached the workbench at that time.</p>
      </div>
    );
  }
  const project = scene.snapshot.projects[0] ?? "my-project";
  return (
    <div className="empty stack">
      <h2>{nothing.title}</h2>
      {nothing.ways.map(([sentence, command]) => (
        <div key={sentence} className="stack">
          <p>{sentence}</p>
          {command && <Command>{command.replace("PROJECT", project)}</Command>}
        </div>
      ))}
    </div>
  );
}

export const WAYS = {
  init: ["In a git repository, this reads its agents' commits and proves its tests:", "ewb init"],
  junit: [
    "Record a JUnit report as the proof of a goal:",
    "ewb import junit.xml --project PROJECT --goal tests",
  ],
  attempts: [
    "Import attempts and their verifications, as JSON or NDJSON:",
    "ewb import attempts.ndjson --project PROJECT",
  ],
  checkout: [
    "In a checkout of the workbench, “npm run -s ewb --” stands for “ewb”, and this starts with a sample project:",
    "npm start -- --demo",
  ],
} satisfies Record<string, Nothing["ways"][number]>;
