import type { ReactNode } from "react";
import { type Section, submit } from "@/app/settings/section";
import { Checks, Input, Select } from "@/components/forms/controls";
import { Form } from "@/components/forms/form";
import type { FormResult } from "@/components/forms/result";
import type { Scene } from "@/components/scene";
import { Block } from "@/components/settings/block";
import { roleOptions } from "@/components/settings/roles";
import { Status } from "@/components/status";
import { type Column, Table } from "@/components/table/table";
import { Ago } from "@/components/time";
import { LOCAL_TOKEN_NAME } from "@/server/access/bootstrap";
import { createToken, listTokens, revokeToken } from "@/server/access/tokens";
import { NewToken, ROLES } from "@/server/contract/access";
import { parseInput } from "@/server/contract/parse";
import type { TokenReply } from "@/server/contract/replies/answers";
import { capitalised } from "@/server/contract/wording";
import { tokenReply } from "@/server/reporting/settings/access";
import { authorizedKeys } from "@/server/reporting/snapshot";

export const tokens: Section = {
  slug: "tokens",
  title: "Tokens",
  adminsOnly: true,
  async draw({ db, snapshot, scene }): Promise<ReactNode> {
    const all = (await listTokens(db, snapshot.caller)).map(tokenReply);
    const rows = all.toSorted((a, b) => Number(Boolean(a.revokedAt)) - Number(Boolean(b.revokedAt)));
    const keys = authorizedKeys(snapshot);
    return (
      <>
        <Block
          title="Tokens"
          about="Programs use these: CI, agents, and the command line on another machine. Revoking one stops it from its next request on."
        >
          <Form name="revoke" submit={revoke}>
            <Table
              scene={scene}
              caption="Tokens"
              columns={buildColumns(scene)}
              sections={[{ rows, empty: "No tokens yet." }]}
            />
          </Form>
        </Block>
        <Block
          title="New token"
          about="Give an agent only an agent’s token. With a verifier’s it could pass its own work."
        >
          <Form name="token" submit={create} label="Create token" look="primary">
            <Input name="name" label="Name" hint="Activity shows it as the sender." required />
            <Select name="role" label="Role" value="verifier" options={roleOptions(ROLES)} />
            <Input
              name="agent"
              label="Agent"
              hint="For the agent role alone: the one name that it may speak for, such as claude-code."
            />
            <Checks
              name="projects"
              label="Projects"
              hint={
                keys.length > 0
                  ? "Tick none for an admin’s token, which covers them all."
                  : "Create a project first."
              }
              options={keys.map((key) => ({ value: key, label: key }))}
            />
          </Form>
        </Block>
      </>
    );
  },
};

function buildColumns(scene: Scene): Column<TokenReply>[] {
  return [
    {
      header: "State",
      kind: "state",
      cell: ({ revokedAt }) => (
        <Status status={revokedAt ? "disabled" : "active"} quiet>
          {revokedAt ? "Revoked" : "Active"}
        </Status>
      ),
    },
    {
      header: "Token",
      kind: "subject",
      cell: ({ name, role, agent, projects }) => (
        <>
          {name}
          <span className="detail">
            {capitalised(role)} {agent} in {projects.join(", ") || "every project"}
          </span>
        </>
      ),
    },
    { header: "Created", kind: "aside", cell: ({ createdAt }) => <Ago scene={scene} at={createdAt} /> },
    {
      header: "Revoke",
      kind: "fact",
      cell: ({ id, name, revokedAt }) =>
        revokedAt ? (
          <span className="muted">
            Revoked <Ago scene={scene} at={revokedAt} />
          </span>
        ) : (
          <details className="confirm">
            <summary className="link">
              Revoke<span className="unseen"> {name}</span>…
            </summary>
            {name === LOCAL_TOKEN_NAME && (
              <p className="small warn wraps">
                The ewb command and the agents’ hooks on the server’s machine use this. They stop working
                until the workbench is restarted, which makes a new one.
              </p>
            )}
            <button type="submit" className="button danger" name="id" value={id}>
              Revoke for good
            </button>
          </details>
        ),
    },
  ];
}

async function create(_: FormResult, form: FormData): Promise<FormResult> {
  "use server";
  return submit(form, async ({ db, caller, text }) => {
    const typed = {
      name: text("name"),
      role: text("role"),
      agent: text("agent"),
      projects: form.getAll("projects"),
    };
    const { name, secret } = await createToken(db, caller, parseInput(NewToken, typed));
    return {
      done: `Copy the token for “${name}” now: it is not shown again. The command line reads it from EWB_TOKEN.`,
      secret,
    };
  });
}

async function revoke(_: FormResult, form: FormData): Promise<FormResult> {
  "use server";
  return submit(form, async ({ db, caller, text }) => {
    await revokeToken(db, caller, text("id") ?? "");
    return { done: "The token is revoked." };
  });
}
