import { headers } from "next/headers";
import type { ReactNode } from "react";
import { readOrigin } from "@/app/auth/address";
import type { Section } from "@/app/settings/section";
import { Command } from "@/components/copy";
import { Link } from "@/components/link";
import { paths, type Scene } from "@/components/scene";
import { Block } from "@/components/settings/block";
import { Status } from "@/components/status";
import { WAYS } from "@/components/table/empty";
import { type Column, Table } from "@/components/table/table";
import { Ago } from "@/components/time";
import type { SourceStatus } from "@/server/contract/replies/common";
import { plural } from "@/server/contract/wording";

const NOTES_SHOWN = 3;

type Way = [sentence: string, command?: string];

const GROUPS: { title: string; about: string; ways: Way[] }[] = [
  {
    title: "From a repository",
    about: "The quickest start.",
    ways: [
      WAYS.init,
      ["Run its goals here, and record the proofs:", "ewb prove"],
      [
        "Read agents’ pull requests, checks and reviews from GitHub:",
        "ewb sync github OWNER/REPO --project PROJECT",
      ],
    ],
  },
  {
    title: "From an agent",
    about: "As it works.",
    ways: [
      [
        "Ask admission, run an agent, and verify its work with the goals:",
        'ewb run --project PROJECT --agent claude-code -- claude -p "Fix the cart"',
      ],
      ["Record each Claude Code conversation that changes the repository:", "ewb hook claude-code --install"],
    ],
  },
  {
    title: "From files",
    about: "Importing again adds only what changed.",
    ways: [
      WAYS.junit,
      ["Record a scanner’s SARIF report:", "ewb import results.sarif --project PROJECT"],
      WAYS.attempts,
      ["Import the missions in an orchestrator’s folder:", "ewb import FOLDER --project PROJECT"],
    ],
  },
  {
    title: "From another machine",
    about: "Such as CI. An admin makes its token under Tokens.",
    ways: [
      ["Point the commands above at this workbench:", "export EWB_URL=ORIGIN EWB_TOKEN=…"],
      [
        "Or send records with no command installed:",
        'curl ORIGIN/api/v1/evidence -H "Authorization: Bearer $EWB_TOKEN" --data-binary @records.ndjson',
      ],
    ],
  },
];

export const sources: Section = {
  slug: "sources",
  title: "Sources",
  adminsOnly: false,
  hasPast: true,
  async draw({ scene, snapshot }): Promise<ReactNode> {
    const rows = scene.snapshot.sources.map((source) => ({
      id: `${source.project}/${source.name}`,
      ...source,
    }));
    // Nobody's own evidence belongs in a sample.
    const project = snapshot.authorized.find(
      ({ key, sample }) => !sample && snapshot.projects.includes(key),
    )?.key;
    const values = { PROJECT: project ?? "my-project", ORIGIN: readOrigin(await headers()).origin };
    const filled = (command: string): string =>
      command.replace(/PROJECT|ORIGIN/g, (name) => values[name as keyof typeof values]);
    return (
      <>
        <Block
          title="Sources"
          about="How the last reading of each went. While one is not current, every view says so."
        >
          <Table scene={scene} caption="Sources" columns={buildColumns(scene)} sections={[{ rows }]} />
        </Block>
        {!snapshot.historical &&
          GROUPS.map(({ title, about, ways }) => (
            <Block key={title} title={title} about={about}>
              {ways.map(([sentence, command = ""]) => (
                <div key={sentence} className="way">
                  <p>{sentence}</p>
                  <Command>{filled(command)}</Command>
                </div>
              ))}
            </Block>
          ))}
      </>
    );
  },
};

function buildColumns(scene: Scene): Column<SourceStatus>[] {
  return [
    { header: "State", kind: "state", cell: ({ state }) => <Status status={state} /> },
    {
      header: "Source",
      kind: "subject",
      cell: ({ name, project, notes = [] }) => (
        <>
          {project ? (
            <Link href={paths.view(scene, "activity", { project, state: "source" })}>{name}</Link>
          ) : (
            `The workbench’s ${name}`
          )}
          <span className="detail">
            {notes.slice(0, NOTES_SHOWN).join(" ")}
            {notes.length > NOTES_SHOWN && ` And ${plural(notes.length - NOTES_SHOWN, "more note")}.`}
          </span>
        </>
      ),
    },
    { header: "Project", kind: "aside", cell: ({ project }) => project ?? "All" },
    {
      header: "Last good",
      kind: "time",
      cell: ({ watermark }) =>
        watermark && Date.parse(watermark) > 0 ? <Ago scene={scene} at={watermark} /> : "Never",
    },
  ];
}
