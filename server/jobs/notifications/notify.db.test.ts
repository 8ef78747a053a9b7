import { eq } from "drizzle-orm";
import { Webhook } from "standardwebhooks";
import { expect, onTestFinished, test } from "vitest";
import { deliveries, jobs } from "@/db/schema/jobs";
import { LEASE, lease } from "@/server/jobs/queue";
import { deliverApart, drain, tidyJobs } from "@/server/jobs/worker";
import { DAY, formatTime, HOUR, MINUTE } from "@/server/lib/time";
import { call } from "@/test/api";
import { listen } from "@/test/loopback";
import { type TestProject, useProjects } from "@/test/project";
import { attempt, goal, proof } from "@/test/records";
import { deliverNext, queueNotifications } from "./notify";
import { addWebhook, listWebhooks, removeWebhook } from "./webhooks";

const newProject = useProjects();
const FAILING = [goal("works"), proof("works", "aaaaaaa", "failed", { payload: "a private log" })];

/** The receiver answers with `status`, or not at all while that is null. */
async function setUp(format?: "slack") {
  const shop = await newProject();
  const receiver = { status: 204, headers: {}, got: [] };
  const server = await listen(({ headers, body }, response) => {
    receiver.got.push({ id: headers["webhook-id"], body, ...new Webhook(secret).verify(body, headers) });
    if (receiver.status)
      response.writeHead(receiver.status, { location: "/elsewhere", ...receiver.headers }).end();
  });
  const { id, secret } = await addWebhook(
    shop.db,
    shop.callers.admin,
    { project: shop.key, url: `${server.url}/private-path`, format },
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
    title: "The goal “works” is failing",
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

/** Removed when the test ends, if the test has not done that. */
async function add(shop: TestProject, url: string) {
  const { id } = await addWebhook(shop.db, shop.callers.admin, { project: shop.key, url }, "");
  onTestFinished(async () => {
    if ((await listWebhooks(shop.db, shop.callers.admin)).some((each) => each.id === id))
      await removeWebhook(shop.db, shop.callers.admin, id);
  });
  return id;
}

async function sendAll(shop: TestProject) {
  await queueNotifications(shop.db);
  await drain(() => deliverNext(shop.db));
}

const unfinished = async ({ db, key }: TestProject) =>
  (await db.queries.select().from(jobs).where(eq(jobs.project, key))).filter(({ state }) => state !== "done");

test("an address is added to a project once, however it is spelled, also by two at once", async () => {
  const [shop, other] = [await newProject(), await newProject()];
  const tried = await Promise.allSettled(
    ["http://localhost/hook", "HTTP://LOCALHOST:80/hook#again"].map((url) => add(shop, url)),
  );
  expect(tried.filter(({ status }) => status === "rejected")).toMatchObject([
    { reason: { code: "already_exists" } },
  ]);
  await add(shop, "http://localhost/hook?channel=2");
  await add(other, "http://localhost/hook");
  expect(await listWebhooks(shop.db, shop.callers.admin)).toHaveLength(3);
});

test("two webhooks on one host are told apart without their addresses, and a removed one takes its own rows along", async () => {
  const shop = await newProject();
  const server = await listen((_, response) => response.destroy());
  const [first, second] = [
    await add(shop, `${server.url}/secret-1`),
    await add(shop, `${server.url}/secret-2`),
  ];
  await shop.send(FAILING);
  await sendAll(shop);
  const titles = async (query = "") =>
    (await call(shop.db, shop.tokens.viewer, `/attention?q=notification${query}`)).body.items
      .map(({ title }) => title)
      .sort();
  const titleOf = (id: string) =>
    `A notification may not have reached ${new URL(server.url).host} (webhook ${id.slice(4, 10)})`;
  const both = [first, second].map(titleOf).sort();
  expect(await titles()).toEqual(both);

  const before = `&at=${formatTime(shop.pass(MINUTE))}`;
  shop.pass(MINUTE);
  await removeWebhook(shop.db, shop.callers.admin, first);
  expect([await titles(), await titles(before)]).toEqual([[titleOf(second)], both]);
  expect(await unfinished(shop)).toMatchObject([{ task: { webhook: second } }]);
  expect(JSON.stringify(await shop.entries())).not.toContain("secret-");
});

test("a try that ends after its webhook was removed is on record, and leaves nothing to attend to", async () => {
  const shop = await newProject();
  const server = await listen(async (_, response) => {
    await removeWebhook(shop.db, shop.callers.admin, id);
    response.destroy();
  });
  const id = await add(shop, server.url);
  await shop.send(FAILING);
  await sendAll(shop);
  expect([await shop.openFindings(), await unfinished(shop)]).toEqual([["proof_regression"], []]);
  expect(await shop.rows(deliveries)).toMatchObject([{ state: "uncertain", tries: 1, retryAt: null }]);
});

const inAnHour = () => new Date(Date.now() + HOUR / 1000).toUTCString();

test.each([
  ["seconds", () => "3600", HOUR],
  ["a date", inAnHour, HOUR],
  ["more than is sane", () => "9".repeat(400), 10 * HOUR],
])("a Retry-After of %s holds back every message of that webhook", async (_, header, wait) => {
  const { shop, receiver, deliver } = await setUp();
  Object.assign(receiver, { status: 429, headers: { "retry-after": header() } });
  await shop.send(FAILING, attempt("a1", { critical: true }));
  await deliver();
  receiver.status = 204;
  await deliver(wait - 10 * MINUTE);
  expect(receiver.got).toHaveLength(1);
  await deliver(11 * MINUTE);
  expect((await shop.rows(deliveries)).map(({ state }) => state)).toEqual(Array(3).fill("delivered"));
});

test.each(["soon", "-5", "0", "Sun, 06 Nov 1994 08:49:37 GMT"])(
  "a Retry-After of %s leaves the usual pause",
  async (header) => {
    const { shop, receiver, deliver } = await setUp();
    Object.assign(receiver, { status: 503, headers: { "retry-after": header } });
    await shop.send(FAILING);
    await deliver();
    expect(receiver.got).toHaveLength(1);
    await deliver();
    expect(receiver.got).toHaveLength(2);
  },
);

test("a receiver that does not answer delays no other, with two workers, and each message is sent once", async () => {
  const shop = await newProject();
  const got = { slow: [], quick: [] };
  let release: () => void;
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  const server = await listen(async ({ url, headers }, response) => {
    got[url.slice(1)].push(headers["webhook-id"]);
    if (url === "/slow") await released;
    response.writeHead(204).end();
  });
  await add(shop, `${server.url}/slow`);
  await shop.send(FAILING, attempt("a1", { critical: true }));
  await add(shop, `${server.url}/quick`);
  await shop.send(goal("later"), proof("later", "aaaaaaa", "failed"));
  await queueNotifications(shop.db);

  const stopping = new AbortController();
  const workers = [1, 2].map(() => deliverApart(shop.db, stopping.signal));
  onTestFinished(async () => {
    release();
    stopping.abort();
    await Promise.all(workers);
  });
  const patiently = { timeout: 30_000 };
  await expect.poll(() => shop.rows(deliveries), patiently).toMatchObject([{ state: "delivered" }]);
  expect(got.quick).toHaveLength(1);
  release();
  await expect.poll(() => unfinished(shop), patiently).toEqual([]);
  expect([got.slow.length, new Set(got.slow).size]).toEqual([4, 4]);
});

test("Slack is told what happened, to which agent, and the link, and outside text stays text", async () => {
  const { shop, receiver, deliver } = await setUp("slack");
  const agent = "<img src=x> @everyone";
  const title = `<!channel> *now* ::error::\n${"&".repeat(4000)}`;
  await shop.send(attempt("a", { critical: true, cohort: { agent } }));
  await shop.send(goal("works", { title }), proof("works", "aaaaaaa", "failed"));
  await deliver();

  const find = (start) => receiver.got.find(({ text }) => text.startsWith(start));
  expect(find("Autonomy: &lt;img src=x&gt; @\u200beveryone").text).toMatch(/is revoked$/);
  expect(find("Finding: The goal “&lt;!channel&gt; *now* ::error:: &amp;").mrkdwn).toBe(false);
  const critical = receiver.got.find(
    ({ text, body }) => text.startsWith("Finding") && body.includes("Agent "),
  );
  expect(critical.blocks[1].elements[0].text).toContain("Agent &lt;img src=x&gt; @everyone · ");
  for (const { blocks } of receiver.got) {
    const [headline, about, link] = [blocks[0].text, ...blocks[1].elements];
    expect(link.text).toMatch(/^<https:\/\/workbench\.example\/\w+\/\w+\|Open in the workbench>$/);
    for (const text of [headline, about])
      expect(text).toEqual({
        type: "plain_text",
        emoji: false,
        text: expect.stringMatching(/^[^<>\n]{1,3000}$/),
      });
  }
});
