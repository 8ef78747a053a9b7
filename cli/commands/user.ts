import { Argument, Command, Option } from "commander";
import { badUsage } from "@/cli/failure";
import {
  checkedBy,
  examples,
  findProject,
  type JsonOption,
  jsonOption,
  type ProjectOption,
  projectOption,
  requireProject,
} from "@/cli/options";
import { printResult, table, warn } from "@/cli/output";
import { askNewPassword } from "@/cli/password";
import { connect, forBrowser } from "@/cli/settings";
import { Login, PERSON_ROLES } from "@/server/contract/access";
import type { UserReply } from "@/server/contract/replies/answers";
import { sortBy } from "@/server/lib/collections";

type CreateOptions = JsonOption & ProjectOption & { role?: string; admin?: boolean };

export const command = new Command("user")
  .description("Manage the people who sign in")
  .addHelpText("after", examples("ewb user create reviewer --role operator --project shop", "ewb user link"));

command
  .command("list", { isDefault: true })
  .description("List people")
  .addOption(jsonOption())
  .addHelpText("after", examples("ewb user list"))
  .action(async (options: JsonOption) => {
    const items = await connect().listUsers();
    const rows = items.map((user) => ({
      Login: user.login,
      Roles: describeRoles(user),
      Password: user.hasPassword ? "set" : "none",
      State: user.disabled ? "disabled" : "active",
    }));
    printResult(options, { items }, ...table(rows));
  });

about("create", "Add a person, and print their sign-in link", "reviewer --role operator --project shop")
  .addOption(new Option("--role <role>", "their role in the project (default: viewer)").choices(PERSON_ROLES))
  .addOption(projectOption())
  .option("--admin", "make them an admin of the whole workbench")
  .action(async (login: string, options: CreateOptions) => {
    const client = connect();
    const project = options.role ? requireProject(await findProject(options)) : options.project;
    const roles = project ? { [project]: options.role ?? "viewer" } : {};
    const user = await client.createUser({ login, admin: options.admin, roles });
    const signInLink = forBrowser(await client.createSignInLink(login));
    printResult(
      options,
      { ...user, signInLink },
      `Added ${login}: ${describeRoles(user)}. This link signs them in once:`,
      signInLink,
    );
  });

about(
  "role",
  "Give a person a role in a project, or take it away with none",
  "reviewer viewer --project shop",
)
  .addArgument(new Argument("<role>").choices([...PERSON_ROLES, "none"]))
  .addOption(projectOption())
  .action(async (login: string, role: string, options: JsonOption & ProjectOption) => {
    const roles = { [requireProject(await findProject(options))]: role === "none" ? null : role };
    const user = await connect().changeUser(login, { roles });
    printResult(options, user, `${login}: ${describeRoles(user)}.`);
  });

about("admin", "Make a person an admin of the whole workbench", "reviewer")
  .option("--remove", "take that away")
  .action(async (login: string, options: JsonOption & { remove?: boolean }) => {
    const user = await connect().changeUser(login, { admin: !options.remove });
    printResult(options, user, `${login}: ${describeRoles(user)}.`);
  });

about(
  "password",
  "Set a password, from the terminal or standard input. It signs them out everywhere",
  "admin",
).action(async (login: string, options: JsonOption) => {
  const user = await connect().changeUser(login, { password: await askNewPassword() });
  printResult(options, user, `${login} has a new password.`);
});

about("disable", "Sign a person out, and keep them out", "reviewer").action(
  async (login: string, options: JsonOption) => {
    printResult(options, await connect().changeUser(login, { disabled: true }), `${login} is disabled.`);
  },
);

about("enable", "Let a disabled person sign in again", "reviewer").action(
  async (login: string, options: JsonOption) => {
    printResult(
      options,
      await connect().changeUser(login, { disabled: false }),
      `${login} may sign in again.`,
    );
  },
);

command
  .command("link")
  .description("Print a link that signs a person in once, within a day")
  .argument("[login]", "default: the first admin", checkedBy(Login))
  .addOption(jsonOption())
  .addHelpText("after", examples("ewb user link"))
  .action(async (given: string | undefined, options: JsonOption) => {
    const client = connect();
    const login = given ?? firstAdmin(await client.listUsers());
    const signInLink = forBrowser(await client.createSignInLink(login));
    warn(`This link signs in ${login}, once:`);
    printResult(options, { login, signInLink }, signInLink);
  });

/** A subcommand about one person. */
function about(name: string, description: string, example: string): Command {
  return command
    .command(name)
    .description(description)
    .argument("<login>", "a name, or an e-mail address", checkedBy(Login))
    .addOption(jsonOption())
    .addHelpText("after", examples(`ewb user ${name} ${example}`));
}

function firstAdmin(users: UserReply[]): string {
  const [first] = sortBy(
    users.filter(({ admin, disabled }) => admin && !disabled),
    (user) => [user.createdAt],
  );
  if (!first) throw badUsage("There is no admin. Name a login.");
  return first.login;
}

function describeRoles({ admin, roles }: UserReply): string {
  const own = Object.entries(roles).map(([project, role]) => `${role} in ${project}`);
  return [...(admin ? ["admin"] : []), ...own].join(", ") || "no role";
}
