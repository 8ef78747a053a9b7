// Every route and server action that the build finds, against each kind of caller. The API has its own table.
import { beforeAll, expect, test } from "vitest";
import { policyFields } from "@/components/settings/policy-form";
import { PERSON_ROLES } from "@/server/contract/access";
import { ids } from "@/server/contract/ids";
import { DEFAULT_POLICY } from "@/server/contract/policy";
import { useWorkbench } from "@/test/database";
import { head, task } from "@/test/missions";
import { attempt, COHORT, freshId, goal, proof, stamped } from "@/test/records";
import { createRepository } from "@/test/repository";
import { cookieOf, manifest, serverActions, submit } from "@/test/session";

const ADMINS = ["admin"];
const OPERATORS = ["operator", ...ADMINS];
const READERS = ["viewer", "verifier", ...OPERATORS];
/** The outsider is an operator of another project. */
const PEOPLE = ["outsider", ...READERS];
/** A token opens only the API, be it an agent's or an admin's. */
const EVERYONE = ["nobody", "agent's token", "admin's token", ...PEOPLE];

const SECRET = "vault";
const PASSWORD = "a password for tests";
const COHORT_ID = ids.cohort("shop", { ...COHORT, resource: SECRET });

const workbench = useWorkbench({ args: ["--no-worker"] });
const headersOf: Record<string, Record<string, string>> = { nobody: {} };
let mission: string;
let repository: string;

const client = () => workbench().client;
const signIn = async (login: string) => ({ cookie: await cookieOf(await client().createSignInLink(login)) });
const addRepository = (resource: string) =>
  client().addRepository({ project: "shop", resource, path: repository, branch: "main" });
const addWebhook = () =>
  client().addWebhook({ project: "shop", url: `http://127.0.0.1:9/${freshId(SECRET)}` });
const addToken = () =>
  client().createToken({ name: SECRET, role: "agent", agent: "coder", projects: ["shop"] });

beforeAll(async () => {
  const records = [
    attempt("a1", { title: SECRET, critical: true, cohort: { resource: SECRET }, commit: "9f2c1e7" }),
    goal("build", { title: SECRET }),
    proof("build", "9f2c1e7", "failed"),
    head({ title: SECRET }),
    task("t1", "completed", { title: SECRET }),
  ];
  await client().request("POST", "/evidence", { body: stamped(records, "shop", Date.now() * 1000) });
  await client().createProject({ key: "other" });
  await client().createUser({ login: SECRET });
  await client().createUser({ login: "outsider", roles: { other: "operator" } });
  for (const role of PERSON_ROLES) await client().createUser({ login: role, roles: { shop: role } });
  for (const login of PEOPLE) headersOf[login] = await signIn(login);
  headersOf["agent's token"] = { authorization: `Bearer ${(await addToken()).token}` };
  headersOf["admin's token"] = { authorization: `Bearer ${workbench().token}` };
  mission = (await client().list("missions")).items[0].id;
  repository = createRepository().path;
  await addRepository(SECRET);
  await addWebhook();
});

/** A caller got in if the reply, with its headers, shows this. By default, a word from the project's evidence. */
type Visit = [path: string, allowed: string[], shows?: string | RegExp];

const SESSION = /set-cookie,[^;]*\.session=[^;]/;
const IN_SHOP = /\bshop\b/;

const ROUTES: Record<string, Visit[]> = {
  "/": [
    ["/", EVERYONE, "location,/attention"],
    ["/icon.svg", EVERYONE, "<svg"],
    ["/manifest.webmanifest", EVERYONE, '"start_url"'],
    ["/robots.txt", EVERYONE, "Disallow: /"],
    ["/?project=shop&q=a+b", EVERYONE, /location,\/attention\?project=shop&q=a\+b/],
  ],
  "/_not-found": [["/nothing", []]],
  "/_global-error": [],
  "/api/health": [["/api/health", EVERYONE, '"ok"']],
  "/api/v1/[[...path]]": [["/api/v1/cohorts", ["admin's token"]]],
  "/api/auth/callback/oidc": [["/api/auth/callback/oidc?code=guess", [], SESSION]],
  "/signin": [["/signin", ["nobody", "agent's token", "admin's token"], 'name="password"']],
  "/signin/link": [["/signin/link?token=guess", [], SESSION]],
  "/signin/oidc": [["/signin/oidc", [], SESSION]],
  "/activity/[[...id]]": [["/activity", READERS]],
  "/attention/[[...id]]": [["/attention", READERS]],
  "/autonomy/[[...id]]": [
    ["/autonomy", READERS],
    [`/autonomy/${COHORT_ID}`, READERS],
  ],
  "/overview": [["/overview", READERS]],
  "/changes/[[...id]]": [["/changes?since=2020-01-01T00:00:00Z", READERS]],
  "/compare/[[...id]]": [[`/compare?a=${COHORT_ID}&b=${COHORT_ID}`, READERS]],
  "/findings/[[...id]]": [["/findings", READERS]],
  "/missions/[[...id]]": [["/missions", READERS]],
  "/proofs/[[...id]]": [["/proofs", READERS]],
  "/reports/[[...id]]": [["/reports/MISSION", READERS]],
  "/search/[[...id]]": [["/search?q=9f2c1e7", READERS]],
  "/verification/[[...id]]": [["/verification", READERS]],
  "/downloads/[id]": [["/downloads/MISSION?kind=collection", READERS]],
  "/export": [
    ["/export?list=cohorts", READERS],
    ["/export?format=audit&project=shop", READERS],
  ],
  "/updates": [["/updates?since=2020-01-01T00:00:00Z&project=shop", READERS, /"count":[1-9]/]],
  "/settings/[[...id]]": [
    ["/settings/projects", ADMINS, "Create project"],
    ["/settings/people", ADMINS],
    ["/settings/tokens", ADMINS],
    ["/settings/repositories", ADMINS],
    ["/settings/folders", ADMINS, "Register a folder"],
    ["/settings/webhooks", ADMINS, "127.0.0.1:9"],
    ["/settings/sources", READERS, IN_SHOP],
    ["/settings/policy", READERS, IN_SHOP],
    ["/settings/retention", READERS, IN_SHOP],
    ["/settings/status", READERS, IN_SHOP],
    ["/settings/account", PEOPLE, "Signed in as"],
  ],
};

async function visit(path: string, caller: string) {
  const url = workbench().url + path.replace("MISSION", mission);
  const response = await fetch(url, { headers: headersOf[caller], redirect: "manual" });
  expect(response.status, `${path} for ${caller}`).toBeLessThan(500);
  return `${[...response.headers].join("\n")}\n${await response.text()}`;
}

test("the table has every route, and every page of Settings", async () => {
  expect(Object.keys(ROUTES).sort()).toEqual(Object.values(manifest("app-path-routes-manifest.json")).sort());
  const tabs = (await visit("/settings/account", "admin")).match(/(?<=href=")\/settings\/\w+/g);
  expect(new Set(tabs)).toEqual(new Set(ROUTES["/settings/[[...id]]"].map(([path]) => path)));
});

test.each(Object.values(ROUTES).flat())(
  "%s is open to its roles alone",
  async (path, allowed, shows = SECRET) => {
    const admitted = [];
    for (const caller of EVERYONE) if ((await visit(path, caller)).match(shows)) admitted.push(caller);
    expect(admitted).toEqual(allowed);
  },
);

async function request(
  list: "cohorts" | "findings" | "policies",
  subject: string,
  action: string,
  fields = {},
) {
  const { revision } = (await client().get(list, subject)).item;
  const fixed = { requestId: freshId("r"), action, subject, expectedRevision: revision, reason: "Seen to" };
  return {
    request: JSON.stringify({ ...fixed, ...fields }),
    subject: `${subject}@${revision}`,
    reason: "Seen to",
    scripted: "yes",
  };
}

const SHOWN = policyFields(DEFAULT_POLICY);
let cap = 0;

/** Each form is one that works. It is made anew after each caller who got through. */
const ACTIONS: Record<string, [allowed: string[], form: () => object]> = {
  "actions.ts submitAction": [
    OPERATORS,
    () => request("cohorts", COHORT_ID, "autonomy.cap", { level: cap++ }),
  ],
  "actions.ts submitForEach": [
    OPERATORS,
    async () => {
      const { id } = (await client().list("findings")).items.find(({ state }) => state === "active");
      return request("findings", id, "finding.acknowledge");
    },
  ],
  "policy.tsx save": [
    ADMINS,
    async () => ({
      ...(await request("policies", "shop", "policy.update")),
      ...SHOWN,
      shown: JSON.stringify(SHOWN),
      staleDays: "7",
    }),
  ],
  "folders.tsx register": [
    ADMINS,
    () => ({ project: "shop", path: "/no/such/folder", format: "", cadence: "" }),
  ],
  "folders.tsx remove": [
    ADMINS,
    async () => ({ id: (await client().addFolder({ project: "shop", path: "/no/other" })).id }),
  ],
  "people.tsx add": [ADMINS, () => ({ login: "new", admin: "yes" })],
  "people.tsx changeRights": [ADMINS, () => ({ person: SECRET, "roles.shop": "operator" })],
  "people.tsx makeLink": [ADMINS, () => ({ person: "admin" })],
  "people.tsx resetPassword": [ADMINS, () => ({ person: SECRET, password: PASSWORD })],
  "people.tsx disable": [ADMINS, () => ({ person: "new", disabled: "yes" })],
  "projects.tsx create": [ADMINS, () => ({ key: "new" })],
  "projects.tsx change": [ADMINS, () => ({ change: "shop restricted" })],
  "repositories.tsx register": [
    ADMINS,
    () => ({ project: "shop", resource: "new", path: repository, branch: "main" }),
  ],
  "repositories.tsx remove": [ADMINS, async () => ({ id: (await addRepository(freshId("r"))).id })],
  "retention.tsx change": [ADMINS, () => ({ project: "shop", payloadDays: "30" })],
  "status.tsx rebuild": [ADMINS, () => ({ project: "shop" })],
  "tokens.tsx create": [ADMINS, () => ({ name: "New", role: "viewer", projects: "shop" })],
  "tokens.tsx revoke": [ADMINS, async () => ({ id: (await addToken()).id })],
  "webhooks.tsx add": [
    ADMINS,
    () => ({ project: "shop", url: `http://127.0.0.1:9/${freshId("never-called")}` }),
  ],
  "webhooks.tsx remove": [ADMINS, async () => ({ id: (await addWebhook()).id })],
  // The last, since it ends the sessions.
  "account.tsx changePassword": [PEOPLE, () => ({ password: PASSWORD })],
};
const FOR_ANYONE = ["actions.ts signInAction", "actions.ts signOutAction", "actions.ts spendLinkAction"];

test("the table has every server action", () => {
  expect([...Object.keys(ACTIONS), ...FOR_ANYONE].sort()).toEqual([...serverActions().keys()].sort());
});

/** A denial is recorded too, and changes nothing. */
async function lastChange() {
  const { items } = await client().list("activity", { limit: 10 });
  return items.find(({ result }) => result !== "denied")?.id;
}

test.each(Object.entries(ACTIONS))(
  "the action %s is open to its roles alone",
  async (name, [allowed, makeForm]) => {
    const action = serverActions().get(name)!;
    const admitted = [];
    let form: object | undefined;
    let before: string | undefined;
    for (const caller of EVERYONE) {
      if (!form) [form, before] = [await makeForm(), await lastChange()];
      const { status, text } = await submit(workbench().url, action, form, headersOf[caller]);
      expect(status, caller).toBeLessThan(500);
      if (!text.includes('"done":') && (await lastChange()) === before) continue;
      admitted.push(caller);
      if (caller !== "admin") form = undefined;
    }
    expect(admitted).toEqual(allowed);
  },
);

test("anyone may sign in and out, and only the password gives a session", async () => {
  const [signInAction, signOutAction] = FOR_ANYONE.map((name) => serverActions().get(name)!);
  await client().createUser({ login: "guest", password: PASSWORD });
  const cookiesAfter = async (action, fields, headers) =>
    [...(await submit(workbench().url, action, fields, headers)).headers].join("\n");

  const asAdmin = await signIn("admin");
  for (const headers of [{}, headersOf["admin's token"], asAdmin]) {
    expect(await cookiesAfter(signInAction, { login: "guest", password: "a guess" }, headers)).not.toMatch(
      SESSION,
    );
  }
  expect(await cookiesAfter(signInAction, { login: "guest", password: PASSWORD }, {})).toMatch(SESSION);
  expect(await cookiesAfter(signOutAction, {}, asAdmin)).toMatch(/\.session=;/);
  expect(await cookiesAfter(signOutAction, {}, {})).toContain("x-action-redirect,/signin");
});
