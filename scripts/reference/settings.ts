import { DEFAULT_PORT } from "@/cli/settings";
import { ADMIN_TOKEN_LENGTH_MIN } from "@/server/access/tokens";
import { DEFAULT_POLICY, Policy } from "@/server/contract/policy";
import { code, page, table } from "./markdown";

type Variables = Record<string, [meaning: string, fallback: string]>;

// A test holds these two tables to the variables that the source reads.
const OF_SERVER: Variables = {
  PORT: [
    "The port, as `--port`. If it is in use, or browsers refuse it, the start fails. 0 takes any free one",
    `The first free port from ${DEFAULT_PORT}`,
  ],
  EWB_DATA_DIR: [
    "The data folder",
    "`~/.local/share/evidence-workbench` (under `XDG_DATA_HOME`, if set); on macOS `~/Library/Application Support/evidence-workbench`",
  ],
  DATABASE_URL: ["A PostgreSQL server", "The embedded database"],
  AUTH_URL: [
    "The address that people open, for printed sign-in links and the links in notifications",
    "The server's own; for a webhook, the address at which it was added",
  ],
  EWB_ADMIN_TOKEN: [
    `A token of ${ADMIN_TOKEN_LENGTH_MIN} characters or more that the server accepts as an admin's, for automation`,
    "None",
  ],
  EWB_LOG_LEVEL: ["How much is [logged](../operating.md#logs): `error`, `warn` or `info`", "`warn`"],
  EWB_OIDC_ISSUER: [
    "The [OIDC](../team.md#oidc) issuer, exactly as its discovery document spells it. It must be https, except on loopback",
    "No OIDC",
  ],
  EWB_OIDC_CLIENT_ID: ["The OIDC client", ""],
  EWB_OIDC_CLIENT_SECRET: ["Its secret, sent as `client_secret_basic`", ""],
  EWB_OIDC_NAME: ["The name on the sign-in button", "The issuer's host"],
  EWB_OIDC_TRUST_EMAIL: [
    "`true` takes an address from a provider that sends no `email_verified`, such as [Entra ID](../team.md#entra-id)",
    "`false`",
  ],
};

const OF_COMMANDS: Variables = {
  EWB_URL: ["Where the workbench is", "What the server left in the data folder"],
  EWB_TOKEN: ["Who the command is", "The admin's token that the server left there"],
  EWB_PROJECT: ["The project, without `--project`", "That of the repository, as `ewb init` noted it"],
  EWB_CACHE_DIR: [
    "Where `ewb check` keeps its clones and runs",
    "`~/.cache/evidence-workbench` (under `XDG_CACHE_HOME`, if set); on macOS `~/Library/Caches/evidence-workbench`",
  ],
  EWB_AGENT_TOKEN: ["What `ewb run` gives the agent as its `EWB_TOKEN`", "None"],
  EWB_HOOK_TIMEOUT_MS: ["How long the hook waits for an answer", "2000"],
  EWB_WRAPPED: ["Set by `ewb run`, so that the hook does not record the same work again", ""],
  GITHUB_TOKEN: ["For `ewb sync github`, and for `--comment`", "`GH_TOKEN`"],
};

export function settingsPage(): string {
  const variables = (group: Variables): string =>
    table(
      ["Variable", "For", "Default"],
      Object.entries(group).map(([name, cells]) => [code(name), ...cells]),
    );
  const policy = Object.entries(Policy.shape).map(([name, { description = "" }]) => [
    code(name),
    description,
    code(DEFAULT_POLICY[name as keyof Policy]),
  ]);
  return page(
    "Settings",
    "## The server",
    variables(OF_SERVER),
    "## Other commands",
    variables(OF_COMMANDS),
    "## Policy",
    "Each project has its own. [Rules](../rules.md#policy) shows how to change it.",
    table(["Setting", "Sets", "Default"], policy),
  );
}
