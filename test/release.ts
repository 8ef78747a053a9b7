import { mkdirSync, writeFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { eq, sql } from "drizzle-orm";
import { expect } from "vitest";
import { listTables } from "@/db/catalog";
import type { Database } from "@/db/database";
import { packagePath } from "@/db/package";
import { projects, secrets, tokens } from "@/db/schema/access";
import { webhooks } from "@/db/schema/jobs";
import { createSignInLink, signInWithPassword } from "@/server/access/sign-in";
import { sha256 } from "@/server/contract/ids";
import { RELEASE } from "@/server/contract/release";
import { deliverNext, queueNotifications } from "@/server/jobs/notifications/notify";
import { DAY } from "@/server/lib/time";
import { backUp } from "@/server/maintenance/backup";
import { apiOf, call, type Json } from "./api";
import { listen } from "./loopback";
import type { TestProject } from "./project";
import { attempt } from "./records";
import { furnish, idsIn, tour } from "./tour";

export const RELEASES = packagePath("test", "fixtures", "releases");
export const TOKEN = "sample-token";
export const PERSON = { login: "sample-operator", password: "sample password" };

/** What the workbench says of itself, and not of its data. */
const LEFT_OUT = ["/status", "/metrics", "/export/key"];

/** Saves what this release stores and answers, for every later one to be held to. */
export async function saveRelease(shop: TestProject) {
  const { db } = shop;
  await fillEveryTable(shop);
  const backup = gunzipSync(await (await backUp(db, shop.callers.admin)).arrayBuffer());

  const values = {
    q: ["9f2c1e7"],
    since: [shop.ago(DAY)],
    a: [shop.cohortId()],
    b: [shop.cohortId({ model: "large" })],
  };
  const paths = tour([...(await idsIn(shop)), "request"], values)
    .filter(({ route }) => !LEFT_OUT.includes(route))
    .map(({ path }) => path);
  const past = (await shop.entries("autonomy.decided"))[0]!.position;
  const replies = await repliesTo(db, [...paths, `/cohorts?at=${shop.ago(shop.now() - past)}`]);

  // Last, so that the key which signs it is made after the backup, and is saved nowhere.
  const audit = await call(db, TOKEN, "/export?format=audit");
  const files = {
    "backup.ndjson": backup,
    "audit.ndjson": audit.body,
    "replies.json": `${JSON.stringify({ now: shop.now(), replies }, null, 1)}\n`,
  };
  mkdirSync(`${RELEASES}/${RELEASE}`, { recursive: true });
  for (const [name, content] of Object.entries(files))
    writeFileSync(`${RELEASES}/${RELEASE}/${name}`, content);
}

/** By path, each reply that is no refusal. Reasons are cut to their codes, since their sentences may be reworded. */
export async function repliesTo(db: Database, paths: string[]) {
  const replies: Record<string, Json> = {};
  for (const path of paths) {
    const { status, body } = await call(db, TOKEN, path);
    if (status === 200)
      replies[path] = JSON.parse(JSON.stringify(body), (_, value) =>
        value?.code && value.next ? value.code : value,
      );
  }
  return replies;
}

async function fillEveryTable(shop: TestProject) {
  const { db, key: project } = shop;
  const { queries } = db;
  const add = async (path: string, body: object) =>
    expect(await apiOf(shop, "admin").post(path, body)).toMatchObject({ status: 201 });
  const receiver = await listen((_, response) => response.end());
  await queries.update(projects).set({ sample: true });
  await queries.insert(secrets).values(["cursor", "session"].map((name) => ({ name, value: "sample" })));
  await add("/users", { ...PERSON, roles: { [project]: "operator" } });
  await add("/repositories", { project, resource: "api", path: "/sample/api", branch: "main" });
  await add("/folders", { project, path: "/sample/missions" });
  await add("/webhooks", { project, url: receiver.url });
  await createSignInLink(db, PERSON.login);
  await signInWithPassword(db, PERSON.login, "a wrong one");

  await furnish(shop, "sample");
  await shop.send(attempt("paid", { costUsd: 0.25, title: "Größe, in a sample" }));
  await shop.setPolicy({ maximum: 3 });
  await shop.act("autonomy.cap", await shop.level(), { level: 2 });
  await shop.act("finding.acknowledge", await shop.finding("rollback"));
  await shop.sweep();
  await queueNotifications(db);
  await deliverNext(db);

  await queries
    .update(webhooks)
    .set({ url: "https://alerts.example.com/sample", secret: `whsec_${btoa("sample")}` });
  await queries
    .update(tokens)
    .set({ hash: sha256(TOKEN) })
    .where(eq(tokens.role, "admin"));
  for (const { name } of await listTables(queries))
    expect(await queries.$count(sql`${sql.identifier(name)}`), `rows of ${name}`).toBeGreaterThan(0);
}
