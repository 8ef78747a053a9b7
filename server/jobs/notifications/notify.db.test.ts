import { Webhook } from "standardwebhooks";
import { expect, onTestFinished, test } from "vitest";
import { deliveries } from "@/db/schema/jobs";
import { LEASE, lease } from "@/server/jobs/queue";
import { drain, tidyJobs } from "@/server/jobs/worker";
import { DAY, HOUR, MINUTE } from "@/server/lib/time";
import { listen } from "@/test/loopback";
import { useProjects } from "@/test/project";
import { attempt, goal, proof } from "@/test/records";
import { deliverNext, queueNotifications } from "./notify";
import { addWebhook, listWebhooks, removeWebhook } from "./webhooks";

const newProject = useProjects();
const FAILING = [goal("works"), proof("works", "aaaaaaa", "failed", { payload: "a private log" })];

/** The receiver answers with `status`, or not at all while that is null. */
async function setUp() {
  const shop = await newProject();
  const receiver = { status: 204, got: [] };
  const server = await listen(({ headers, body }, response) => {
    receiver.got.push({ id: headers["webhook-id"], body, ...new Webhook(secret).verify(body, headers) });
    if (receiver.status) response.writeHead(receiver.status, { location: "/elsewhere" }).end();
  });
  const { id, secret } = await addWebhook(
    shop.db,
    shop.callers.admin,
    { project: shop.key, url: `${server.url}/private-path` },
    "https://workbench.example",
  );
  onTestFinished(() => removeWebhook(shop.db, shop.callers.admin, id));
  const deliver = async (after = MINUTE) => {
    shop.pass(after);
    await Promise.all([queueNotifications(shop.db), queueNotifications(shop.db)]);
    await drain(() => deliverNext(shop.db, receiver.status ? 60_000 : 5_000));
  };
  return { shop, receiver, server, deliver, types: () => receiver.got.map(({ type }) => type) };
}

test("a grave finding, its escalation and its recovery each arrive once, signed, and without the payload", async () => {
  const { shop, receiver, deliver, types } = await setUp();
  await shop.send(FAILING, goal("minor", { severity: "low" }), proof("minor", "aaaaaaa", "failed"));
  await deliver();
  await shop.sweep(DAY);
  await deliver();
  await shop.send(proof("works", "bbbbbbb", "passed"));
  await deliver();
  await deliver();

  expect(types()).toEqual(["finding.opened", "finding.escalated", "finding.resolved"]);
  const [{ data, body }] = receiver.got;
  expect(data).toMatchObject({
    project: shop.key,
    state: "active",
    severity: "high",
    title: "works is failing",
  });
  expect(data.url).toBe(`https://workbench.example/findings/${data.subject.id}`);
  expect(body).not.toContain("private");
  expect(JSON.stringify(await shop.entries())).not.toContain("private-path");
});

test("a revoke and a requalification are told, and a suppressed finding ends in silence", async () => {
  const { shop, deliver, types } = await setUp();
  await shop.send(attempt("a1", { critical: true }));
  await shop.send(attempt("a2"));
  await shop.act("finding.suppress", await shop.finding("critical_event"), { until: shop.ahead(DAY) });
  await shop.sweep(2 * HOUR);
  await shop.act("finding.remediate", await shop.finding("critical_event"));
  await shop.act("autonomy.requalify", await shop.level());
  await deliver();
  expect(types().sort()).toEqual(["autonomy.requalified", "autonomy.revoked", "finding.opened"]);
});

test("a notification that times out after it was sent is uncertain, and not done", async () => {
  const { shop, receiver, deliver } = await setUp();
  receiver.status = null;
  await shop.send(FAILING);
  await deliver();
  expect(await shop.rows(deliveries)).toMatchObject([{ state: "uncertain", tries: 1 }]);
  expect(await shop.finding("undelivered_notification")).toMatchObject({
    state: "active",
    observation: { reason: "delivery_uncertain" },
  });

  receiver.status = 500;
  await deliver();
  expect(await shop.rows(deliveries)).toMatchObject([{ state: "uncertain", tries: 2 }]);

  receiver.status = 200;
  await deliver();
  expect(await listWebhooks(shop.db, shop.callers.admin)).toMatchObject([
    { deliveries: [{ state: "delivered", tries: 3, retryAt: null }] },
  ]);
  expect((await shop.finding("undelivered_notification")).state).toBe("resolved");
  expect(new Set(receiver.got.map(({ id }) => id)).size).toBe(1);
});

test("one whose worker died is uncertain too", async () => {
  const { shop } = await setUp();
  await shop.send(FAILING);
  await queueNotifications(shop.db);
  await lease(shop.db, ["notification"]);
  shop.pass(LEASE + MINUTE);
  await tidyJobs(shop.db);
  expect(await shop.rows(deliveries)).toMatchObject([{ state: "uncertain" }]);
});

test("one that never left has failed, is retried, and reaches Attention when the tries run out", async () => {
  const { shop, server, deliver } = await setUp();
  await server.stop();
  await shop.send(FAILING);
  await deliver();
  expect(await shop.openFindings()).toEqual(["proof_regression"]);
  for (let round = 0; round < 9; round++) await deliver(DAY);
  expect(await shop.rows(deliveries)).toMatchObject([{ state: "failed", tries: 8, retryAt: null }]);
  expect((await shop.finding("undelivered_notification")).observation.reason).toBe("delivery_failed");
});

test("a redirect is not followed, and a 410 stops the webhook", async () => {
  const { shop, receiver, deliver } = await setUp();
  receiver.status = 307;
  await shop.send(FAILING);
  await deliver();
  receiver.status = 410;
  await deliver();
  await shop.send(attempt("a1", { critical: true }));
  await deliver(DAY);
  expect(receiver.got).toHaveLength(2);
  expect(await listWebhooks(shop.db, shop.callers.admin)).toMatchObject([{ gone: true }]);
});

test("only an admin sets, sees or removes an address", async () => {
  const { db, callers, key } = await newProject();
  const refused = { code: "forbidden" };
  await expect(
    addWebhook(db, callers.operator, { project: key, url: "https://alerts.example" }, ""),
  ).rejects.toMatchObject(refused);
  await expect(listWebhooks(db, callers.operator)).rejects.toMatchObject(refused);
  await expect(removeWebhook(db, callers.operator, "any")).rejects.toMatchObject(refused);
});
