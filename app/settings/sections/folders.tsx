import type { ReactNode } from "react";
import { type Section, submit } from "@/app/settings/section";
import { Input, Select } from "@/components/forms/controls";
import { Form } from "@/components/forms/form";
import type { FormResult } from "@/components/forms/result";
import { Block } from "@/components/settings/block";
import { ProjectSelect } from "@/components/settings/project-select";
import { Remove } from "@/components/settings/remove";
import { Status } from "@/components/status";
import { type Column, Table } from "@/components/table/table";
import { parseInput } from "@/server/contract/parse";
import { type FolderView, MISSION_FORMATS, NewFolder } from "@/server/contract/records/mission/folder";
import { capitalised, line } from "@/server/contract/wording";
import { listFolders, registerFolder, removeFolder } from "@/server/jobs/folders";
import { authorizedKeys } from "@/server/reporting/snapshot";

const COLUMNS: Column<FolderView>[] = [
  {
    header: "State",
    kind: "state",
    cell: ({ problem, readAt }) => (
      <Status status={problem ? "unavailable" : readAt ? "current" : "pending"} />
    ),
  },
  {
    header: "Folder",
    kind: "subject",
    cell: ({ path, format, resource, cadence, source, problem }) => (
      <>
        {path}
        <span className="detail">{line(source, format && capitalised(format), resource, cadence)}</span>
        {problem && <span className="detail">{problem}</span>}
      </>
    ),
  },
  { header: "Project", kind: "aside", cell: ({ project }) => project },
  {
    header: "Remove",
    kind: "fact",
    cell: ({ id, path }) => <Remove id={id} name={path} effect="Stop reading it" />,
  },
];

const FORMATS = [
  { value: "", label: "By its content" },
  ...MISSION_FORMATS.map((value) => ({ value, label: capitalised(value) })),
];

export const folders: Section = {
  slug: "folders",
  title: "Folders",
  adminsOnly: true,
  async draw({ db, snapshot, scene }): Promise<ReactNode> {
    const rows = await listFolders(db, snapshot.caller);
    return (
      <>
        <Block
          title="Mission folders"
          about="A worker reads these again on a schedule, and never writes to them."
        >
          <Form name="remove" submit={remove}>
            <Table
              scene={scene}
              caption="Folders"
              columns={COLUMNS}
              sections={[{ rows, empty: "No folder yet." }]}
            />
          </Form>
        </Block>
        <Block
          title="Register a folder"
          about="Whoever can write to it can write the evidence of its missions."
        >
          <Form name="folder" submit={register} label="Register" look="primary">
            <ProjectSelect keys={authorizedKeys(snapshot)} />
            <Input name="path" label="Path" hint="Absolute, on every worker’s machine." required />
            <Select name="format" label="Format" options={FORMATS} />
            <Input
              name="resource"
              label="Resource"
              hint="Optional. What its missions work on, such as acme/shop."
            />
            <Input
              name="cadence"
              label="Cadence"
              hint="A cron expression in UTC. Every five minutes if empty."
            />
          </Form>
        </Block>
      </>
    );
  },
};

async function register(_: FormResult, form: FormData): Promise<FormResult> {
  "use server";
  return submit(form, async ({ db, caller, text }) => {
    const typed = Object.fromEntries(Object.keys(NewFolder.shape).map((name) => [name, text(name)]));
    const { path } = await registerFolder(db, caller, parseInput(NewFolder, typed));
    return { done: `${path} is registered. A worker reads it in a few seconds.` };
  });
}

async function remove(_: FormResult, form: FormData): Promise<FormResult> {
  "use server";
  return submit(form, async ({ db, caller, text }) => {
    await removeFolder(db, caller, text("id") ?? "");
    return { done: "It is no longer read. Its missions stay." };
  });
}
