import type { ReactNode } from "react";
import { type Section, submit } from "@/app/settings/section";
import { Checks, Input } from "@/components/forms/controls";
import { Form } from "@/components/forms/form";
import type { FormResult } from "@/components/forms/result";
import { Block } from "@/components/settings/block";
import { ProjectSelect } from "@/components/settings/project-select";
import { Remove } from "@/components/settings/remove";
import { Status } from "@/components/status";
import { type Column, Table } from "@/components/table/table";
import { NewRepository, type RepositoryView } from "@/server/contract/jobs";
import { parseInput } from "@/server/contract/parse";
import { line, plural, shortCommit } from "@/server/contract/wording";
import { listRepositories, registerRepository, removeRepository } from "@/server/jobs/goals/repositories";
import { authorizedKeys } from "@/server/reporting/snapshot";

const COLUMNS: Column<RepositoryView>[] = [
  {
    header: "State",
    kind: "state",
    cell: ({ problem, commit }) => (
      <Status status={problem ? "unavailable" : commit ? "current" : "pending"} />
    ),
  },
  {
    header: "Repository",
    kind: "subject",
    cell: ({ resource, path, branch, fetch, commit, goals, problem }) => (
      <>
        {resource}
        <span className="detail">
          {line(
            path,
            fetch ? `origin/${branch}` : branch,
            commit && shortCommit(commit),
            plural(goals.length, "goal"),
          )}
        </span>
        {problem && <span className="detail">{problem}</span>}
      </>
    ),
  },
  { header: "Project", kind: "aside", cell: ({ project }) => project },
  {
    header: "Remove",
    kind: "fact",
    cell: ({ id, resource }) => <Remove id={id} name={resource} effect="Stop running its goals" />,
  },
];

export const repositories: Section = {
  slug: "repositories",
  title: "Repositories",
  adminsOnly: true,
  async draw({ db, snapshot, scene }): Promise<ReactNode> {
    const rows = await listRepositories(db, snapshot.caller);
    return (
      <>
        <Block title="Repositories" about="The runner executes the goals of these, and nothing else.">
          <Form name="remove" submit={remove}>
            <Table
              scene={scene}
              caption="Repositories"
              columns={COLUMNS}
              sections={[{ rows, empty: "No repository yet." }]}
            />
          </Form>
        </Block>
        <Block
          title="Register a repository"
          about="Whoever can commit to its branch can run commands as the worker’s system user."
        >
          <Form name="repository" submit={register} label="Register" look="primary">
            <ProjectSelect keys={authorizedKeys(snapshot)} />
            <Input
              name="resource"
              label="Resource"
              hint="Its name in the project, such as acme/shop."
              required
            />
            <Input name="path" label="Path" hint="Of a clone, on every worker’s machine." required />
            <Input name="branch" label="Branch" defaultValue="main" required />
            <Checks
              name="fetch"
              label="Remote"
              options={[{ value: "yes", label: "Follow this branch of origin, fetched every minute" }]}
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
    const typed = {
      project: text("project"),
      resource: text("resource"),
      path: text("path"),
      branch: text("branch"),
      fetch: form.has("fetch"),
    };
    const { resource } = await registerRepository(db, caller, parseInput(NewRepository, typed));
    return { done: `${resource} is registered. A worker reads its goals in a few seconds.` };
  });
}

async function remove(_: FormResult, form: FormData): Promise<FormResult> {
  "use server";
  return submit(form, async ({ db, caller, text }) => {
    await removeRepository(db, caller, text("id") ?? "");
    return { done: "Its goals are no longer run. Their evidence stays." };
  });
}
