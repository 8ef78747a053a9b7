import { headers } from "next/headers";
import type { ReactNode } from "react";
import { readOrigin } from "@/app/auth/address";
import { CurrentPassword, NewPassword, setPassword } from "@/app/settings/password";
import { type Section, submit } from "@/app/settings/section";
import { missing } from "@/app/workbench/refusal";
import { Hidden } from "@/components/field";
import { Checks, Input, Select } from "@/components/forms/controls";
import { Form } from "@/components/forms/form";
import type { FormResult } from "@/components/forms/result";
import { Link } from "@/components/link";
import { paths, type Scene } from "@/components/scene";
import { Block } from "@/components/settings/block";
import { accessWords, roleOptions } from "@/components/settings/roles";
import { Status } from "@/components/status";
import { type Column, Table } from "@/components/table/table";
import { Ago } from "@/components/time";
import { oidcSettings } from "@/server/access/oidc";
import { issueSignInLink } from "@/server/access/sign-in";
import { changeUser, createUser, listUsers } from "@/server/access/users";
import { NewUser, PERSON_ROLES, UserChange } from "@/server/contract/access";
import { parseInput } from "@/server/contract/parse";
import type { UserReply } from "@/server/contract/replies/answers";
import { userReply } from "@/server/reporting/settings/access";
import { authorizedKeys } from "@/server/reporting/snapshot";

const ROLE = "roles.";

export const people: Section = {
  slug: "people",
  title: "People",
  adminsOnly: true,
  async draw({ db, snapshot, scene }): Promise<ReactNode> {
    const rows = (await listUsers(db, snapshot.caller)).map(userReply);
    const projects = authorizedKeys(snapshot);
    if (scene.params.person) {
      const person = rows.find(({ id }) => id === scene.params.person) ?? missing();
      return (
        <Person key={person.id} person={person} projects={projects} own={person.id === snapshot.caller.id} />
      );
    }
    const provider = oidcSettings()?.name;
    return (
      <>
        <Block
          title="People"
          about="Open a person to change their roles or password, make a sign-in link, or disable them."
        >
          <Table scene={scene} caption="People" columns={buildColumns(scene)} sections={[{ rows }]} />
        </Block>
        <Block
          title="Add a person"
          about={`Without a password, they sign in by a link${provider ? ` or through ${provider}` : ""}.`}
        >
          <Form name="person" submit={add} label="Add person" look="primary">
            <Input
              name="login"
              label="Login"
              hint={
                provider
                  ? `The e-mail address that ${provider} gives, or any name.`
                  : "A name, or an e-mail address."
              }
              required
            />
            <NewPassword optional />
            <Rights projects={projects} />
          </Form>
        </Block>
      </>
    );
  },
};

function buildColumns(scene: Scene): Column<UserReply>[] {
  return [
    {
      header: "State",
      kind: "state",
      cell: ({ disabled }) => <Status status={disabled ? "disabled" : "active"} quiet />,
    },
    {
      header: "Person",
      kind: "subject",
      cell: (person) => (
        <>
          <Link href={paths.here(scene, { person: person.id })}>{person.login}</Link>
          <span className="detail">{accessWords(person)}</span>
        </>
      ),
    },
    {
      header: "Password",
      kind: "fact",
      cell: ({ hasPassword }) =>
        hasPassword ? "Has a password" : <span className="muted">No password</span>,
    },
    { header: "Added", kind: "time", cell: ({ createdAt }) => <Ago scene={scene} at={createdAt} /> },
  ];
}

function Person({
  person,
  projects,
  own,
}: {
  person: UserReply;
  projects: string[];
  own: boolean;
}): ReactNode {
  const { login, admin, roles, disabled } = person;
  const who = <Hidden values={{ person: login }} />;
  return (
    <>
      <Block
        title={login}
        about={`${disabled ? "Disabled. " : ""}${accessWords(person)}. A change applies from their next request on.`}
      >
        <Form name="rights" submit={changeRights} label="Save roles" look="primary">
          <Hidden values={{ person: login, "was.admin": admin ? "yes" : null }} />
          <Hidden
            values={Object.fromEntries(
              Object.entries(roles).map(([key, role]) => [`was.${ROLE}${key}`, role]),
            )}
          />
          <Rights projects={projects} person={person} />
        </Form>
      </Block>
      {!disabled && (
        <Block title="Sign-in link" about="It works once, within a day, for whoever opens it.">
          <Form name="link" submit={makeLink} label="Make a link">
            {who}
          </Form>
        </Block>
      )}
      <Block title="Password" about="A new one ends their sessions.">
        <Form name="reset" submit={resetPassword} label="Set password">
          {who}
          {own && person.hasPassword && <CurrentPassword />}
          <NewPassword />
        </Form>
      </Block>
      {!own && (
        <Block
          title={disabled ? "Enable" : "Disable"}
          about="A disabled person is signed out and cannot sign in. What they did stays in Activity."
        >
          <Form
            name="disable"
            submit={disable}
            label={disabled ? "Enable this person" : "Disable this person"}
            look={disabled ? undefined : "danger"}
          >
            <Hidden values={{ person: login, disabled: disabled ? null : "yes" }} />
          </Form>
        </Block>
      )}
    </>
  );
}

function Rights({ projects, person }: { projects: string[]; person?: UserReply }): ReactNode {
  const roles = new Map(Object.entries(person?.roles ?? {}));
  const options = [{ value: "", label: "None" }, ...roleOptions(PERSON_ROLES)];
  return (
    <>
      {projects.map((key) => (
        <Select
          key={key}
          name={ROLE + key}
          label={`Role in ${key}`}
          options={options}
          value={roles.get(key)}
        />
      ))}
      <Checks
        name="admin"
        label="Whole workbench"
        options={[{ value: "yes", label: "Admin: manages everything" }]}
        values={person?.admin ? ["yes"] : []}
      />
    </>
  );
}

/** Only what the admin changed, so that an old page does not undo what another admin has done since. */
function changedRights(form: FormData): { admin?: boolean; roles: Record<string, unknown> } {
  const changed = (name: string): boolean => (form.get(name) ?? "") !== (form.get(`was.${name}`) ?? "");
  const names = [...form.keys()].filter((name) => name.startsWith(ROLE) && changed(name));
  return {
    admin: changed("admin") ? form.has("admin") : undefined,
    roles: Object.fromEntries(names.map((name) => [name.slice(ROLE.length), form.get(name) || null])),
  };
}

async function add(_: FormResult, form: FormData): Promise<FormResult> {
  "use server";
  return submit(form, async ({ db, caller, text }) => {
    const typed = { login: text("login"), password: form.get("password") || null, ...changedRights(form) };
    const { login, passwordHash } = await createUser(db, caller, parseInput(NewUser, typed));
    return { done: `${login} is added.${passwordHash ? "" : " Open them above to make a sign-in link."}` };
  });
}

async function changeRights(_: FormResult, form: FormData): Promise<FormResult> {
  "use server";
  return submit(form, async ({ db, caller, text }) => {
    const user = await changeUser(
      db,
      caller,
      text("person") ?? "",
      parseInput(UserChange, changedRights(form)),
    );
    return { done: `${accessWords(user)}.` };
  });
}

async function makeLink(_: FormResult, form: FormData): Promise<FormResult> {
  "use server";
  return submit(form, async ({ db, caller, text }) => {
    const path = await issueSignInLink(db, caller, text("person") ?? "");
    const secret = readOrigin(await headers()).origin + path;
    return {
      done: "Copy the link now: it is not shown again.",
      secret,
    };
  });
}

async function resetPassword(_: FormResult, form: FormData): Promise<FormResult> {
  "use server";
  return submit(form, (submission) => setPassword(submission, submission.text("person") ?? "", form));
}

async function disable(_: FormResult, form: FormData): Promise<FormResult> {
  "use server";
  return submit(form, async ({ db, caller, text }) => {
    const { login, disabled } = await changeUser(db, caller, text("person") ?? "", {
      disabled: form.has("disabled"),
    });
    return { done: disabled ? `${login} is disabled, and signed out.` : `${login} can sign in again.` };
  });
}
