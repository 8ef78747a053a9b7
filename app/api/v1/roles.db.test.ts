import { beforeAll, expect, test } from "vitest";
import { proposals } from "@/db/schema/missions";
import { ROLES, type Role } from "@/server/contract/access";
import { apiOf } from "@/test/api";
import { type TestProject, useProjects } from "@/test/project";
import { COHORT, proof, stamped } from "@/test/records";
import { furnish, idsIn, tour } from "@/test/tour";
import { ENDPOINTS } from "./endpoints";

const EVERYONE = ROLES;
const READERS = ["viewer", "verifier", "operator", "admin"] as const;
const REPORTERS = ["agent", "verifier", "operator", "admin"] as const;
const VERIFIERS = ["verifier", "operator", "admin"] as const;
const OPERATORS = ["operator", "admin"] as const;
const ADMINS = ["admin"] as const;

type Row = [allowed: readonly Role[], body?: (shop: TestProject) => unknown];

/** A GET route that is not here is for readers. Any other must be. */
const TABLE: Record<string, Row> = {
  "POST /evidence": [
    VERIFIERS,
    (shop) => stamped([proof("docs", "aaaaaaa", "passed")], shop.key, shop.now()),
  ],
  "POST /admission": [REPORTERS, (shop) => ({ project: shop.key, cohort: COHORT, level: 0 })],
  "POST /actions": [
    OPERATORS,
    (shop) => ({
      requestId: `r${shop.now()}`,
      action: "autonomy.cap",
      subject: shop.cohortId(),
      expectedRevision: 0,
      level: 1,
    }),
  ],
  "POST /commits/lookup": [READERS, (shop) => ({ project: shop.key, commits: ["9f2c1e7"] })],
  "POST /policies/{id}/trial": [READERS, () => ({ maximum: 3 })],
  "GET /projects": [EVERYONE],
  "GET /export/key": [EVERYONE],
  "GET /activity/{id}/payload": [OPERATORS],
  "GET /activity/{id}/retraction": [OPERATORS],
  "POST /projects": [ADMINS, () => ({ key: "another" })],
  "PATCH /projects/{key}": [ADMINS, () => ({ classification: "internal" })],
  "DELETE /projects/{key}": [ADMINS],
  "PUT /projects/{key}/retention": [ADMINS, () => ({ payloadDays: 30 })],
  "POST /projects/{key}/rebuild": [ADMINS],
  "GET /tokens": [ADMINS],
  "POST /tokens": [ADMINS, () => ({ name: "mine", role: "admin" })],
  "DELETE /tokens/{id}": [ADMINS],
  "GET /users": [ADMINS],
  "POST /users": [ADMINS, () => ({ login: "me", admin: true })],
  "PATCH /users/{login}": [ADMINS, () => ({ password: "a password for tests" })],
  "POST /users/{login}/link": [ADMINS],
  "GET /folders": [ADMINS],
  "POST /folders": [ADMINS, (shop) => ({ project: shop.key, path: "/no/such/folder" })],
  "DELETE /folders/{id}": [ADMINS],
  "GET /repositories": [ADMINS],
  "POST /repositories": [
    ADMINS,
    (shop) => ({ project: shop.key, resource: "r", path: "/no/such/folder", branch: "main" }),
  ],
  "DELETE /repositories/{id}": [ADMINS],
  "GET /webhooks": [ADMINS],
  "POST /webhooks": [ADMINS, (shop) => ({ project: shop.key, url: "http://127.0.0.1:9/never-called" })],
  "DELETE /webhooks/{id}": [ADMINS],
  "POST /doctor": [ADMINS],
  "POST /backup": [ADMINS],
  "GET /metrics": [ADMINS],
};

const newProject = useProjects();
let shop: TestProject;
let reads: ReturnType<typeof tour>;

beforeAll(async () => {
  shop = await newProject();
  await furnish(shop);
  for (const proposal of await shop.rows(proposals)) await shop.act("proposal.accept", proposal);
  const values = {
    since: [shop.ago(1)],
    q: ["a1"],
    a: [shop.cohortId()],
    b: [shop.cohortId({ model: "large" })],
  };
  const ids = await idsIn(shop);
  const variants = tour([shop.key, "request", ...ids], values);
  const admin = apiOf(shop, "admin");
  reads = [{ route: "/export", path: "/export?list=cohorts" }];
  for (const variant of variants) {
    if (reads.some(({ route }) => route === variant.route)) continue;
    if ((await admin.get(variant.path)).status === 200) reads.push(variant);
  }
});

// A request id is its caller's own, which the tests of actions show.
const ROUTES = ENDPOINTS.filter(({ path }) => path !== "/actions/{requestId}");

test.each(ROUTES.map(({ method, path }) => [method, path]))(
  "%s %s is open to its roles alone",
  async (method, route) => {
    const [allowed, body] = TABLE[`${method} ${route}`] ?? [method === "GET" ? READERS : undefined];
    expect(allowed, "Say in the table who may call this route.").toBeDefined();
    const path =
      method === "GET"
        ? reads.find((read) => read.route === route)?.path
        : route.replace("{key}", shop.key).replace(/\{\w+\}/, "me");
    expect(path, "Give this route something to show in furnish().").toBeDefined();

    const admitted = [];
    for (const role of ROLES) {
      const { status, body: reply } = await apiOf(shop, role).request(method, path!, body?.(shop));
      // An agent is not even told that an item exists.
      const refused = status === 403 || (role === "agent" && status === 404);
      expect(status, JSON.stringify(reply)).toBeLessThan(500);
      if (!refused) admitted.push(role);
    }
    expect(admitted).toEqual(allowed);
  },
);
