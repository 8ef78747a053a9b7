import type { ReactNode } from "react";
import { type Section, submit } from "@/app/settings/section";
import { Input, Select } from "@/components/forms/controls";
import { Form } from "@/components/forms/form";
import type { FormResult } from "@/components/forms/result";
import { Link } from "@/components/link";
import { OtherProjects, PROJECTS_SHOWN } from "@/components/project-picks";
import { paths, type Scene } from "@/components/scene";
import { Block } from "@/components/settings/block";
import { Remove } from "@/components/settings/remove";
import { type Column, Table } from "@/components/table/table";
import { Ago } from "@/components/time";
import { changeProject, createProject } from "@/server/access/projects";
import { removeSample } from "@/server/access/removal";
import { CLASSIFICATIONS, NewProject, ProjectChange } from "@/server/contract/access";
import { parseInput } from "@/server/contract/parse";
import type { ProjectReply } from "@/server/contract/replies/answers";
import { capitalised } from "@/server/contract/wording";
import { projectReply } from "@/server/reporting/settings/access";
import { projectsShown } from "@/server/reporting/snapshot";

export const projects: Section = {
  slug: "projects",
  title: "Projects",
  adminsOnly: true,
  async draw({ snapshot, scene }): Promise<ReactNode> {
    const rows = projectsShown(snapshot).map((project) => ({ id: project.key, ...projectReply(project) }));
    return (
      <>
        <Block
          title="Projects"
          about="All evidence belongs to one project, and every role is given in one. Only an operator may export a restricted project."
        >
          <Form name="change" submit={change}>
            <Table
              scene={scene}
              caption="Projects"
              columns={buildColumns(scene)}
              sections={[{ rows: rows.slice(0, PROJECTS_SHOWN), empty: "No projects yet." }]}
            />
            <OtherProjects count={rows.length} />
          </Form>
        </Block>
        <Block title="New project" about="An admin’s import creates its project too.">
          <Form name="project" submit={create} label="Create project" look="primary">
            <Input
              name="key"
              label="Key"
              hint="Letters, digits, dots, dashes or underscores. It cannot be changed."
              required
            />
            <Select
              name="classification"
              label="Classification"
              options={CLASSIFICATIONS.map((value) => ({ value, label: capitalised(value) }))}
            />
          </Form>
        </Block>
      </>
    );
  },
};

function buildColumns(scene: Scene): Column<ProjectReply>[] {
  return [
    {
      header: "Project",
      kind: "subject",
      cell: ({ key, sample }) => (
        <>
          <Link href={paths.view(scene, "attention", { project: key })}>{key}</Link>
          {sample && <span className="tag">Sample data</span>}
        </>
      ),
    },
    { header: "Classification", kind: "fact", cell: ({ classification }) => capitalised(classification) },
    {
      header: "Created",
      kind: "fact",
      extra: true,
      cell: ({ createdAt }) => <Ago scene={scene} at={createdAt} />,
    },
    {
      header: "Change",
      kind: "fact",
      cell: ({ key, classification, sample }) => {
        if (sample) return <Remove id={key} name={key} effect="Remove the sample" />;
        const other = classification === "internal" ? "restricted" : "internal";
        return (
          <button type="submit" className="link" name="change" value={`${key} ${other}`}>
            Make <span className="unseen">{key} </span>
            {other}
          </button>
        );
      },
    },
  ];
}

async function create(_: FormResult, form: FormData): Promise<FormResult> {
  "use server";
  return submit(form, async ({ db, caller, text }) => {
    const input = parseInput(NewProject, { key: text("key"), classification: text("classification") });
    const { key } = await createProject(db, caller, input);
    return { done: `${key} is created. Sources says how to bring its evidence in.` };
  });
}

async function change(_: FormResult, form: FormData): Promise<FormResult> {
  "use server";
  return submit(form, async ({ db, caller, text }) => {
    const sample = text("id");
    if (sample) {
      await removeSample(db, caller, sample);
      return { done: `The sample project ${sample} is removed.` };
    }
    const [key = "", classification] = text("change")?.split(" ") ?? [];
    await changeProject(db, caller, key, parseInput(ProjectChange, { classification }));
    return { done: `${key} is now ${classification}.` };
  });
}
