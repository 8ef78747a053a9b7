import { beforeAll, describe, expect, test } from "vitest";
import { DAY, HOUR } from "@/server/lib/time";
import { LISTS } from "@/server/reporting/lists";
import { apiOf, call, type Json } from "@/test/api";
import { type TestProject, useProjects } from "@/test/project";
import { attempt, goal, judgement, proof, verification, verified } from "@/test/records";

const newProject = useProjects();

describe("a busy project", () => {
  let shop: TestProject;
  let api: ReturnType<typeof apiOf>;

  beforeAll(async () => {
    shop = await newProject();
    api = apiOf(shop);
    const steady = {
      cohort: { agent: "steady", model: "large", resource: "docs" },
      occurredAt: shop.ago(5 * DAY),
    };
    const web = { resource: "web", capability: "ui" };
    // The least urgent come first, so that Attention's order is not that of arrival.
    await shop.send(
      goal("style", { severity: "low" }),
      proof("style", "c1", "failed"),
      goal("new"),
      verified(10, "passed", steady),
    );
    await shop.send(
      goal("old", { title: "An old one".padEnd(9000, ".") }),
      proof("old", "c1", "passed", { occurredAt: shop.ago(8 * DAY) }),
    );
    await shop.send(
      attempt("unverified", { occurredAt: shop.ago(2 * DAY), title: "100% done" }),
      verified(12, "passed", steady),
    );
    await shop.send(
      attempt("blocked", { result: "blocked", mission: "m1" }),
      goal("green"),
      proof("green", "c1", "passed"),
    );
    await shop.send(
      attempt("reverted", { commit: "9f2c1e7aa" }),
      verification("reverted"),
      judgement("reverted", "rolled_back"),
    );
    await shop.send(
      goal("pay", { severity: "critical", ...web, mission: "m1" }),
      proof("pay", "c2", "failed"),
    );
    await shop.send(
      attempt("bad", { critical: true, cohort: { agent: "risky", ...web } }),
      verification("missing"),
    );
  });

  const NAMES: Record<string, (item: Json) => string> = {
    attention: ({ status }) => status,
    proofs: ({ key }) => key,
    verifications: ({ attempt }) => attempt,
    cohorts: ({ cohort }) => cohort.agent,
    findings: ({ detector }) => detector,
    activity: ({ type }) => type,
  };
  const names = async (path: string) =>
    (await api.items(`/${path}`)).map(NAMES[path.split("?")[0]!]!).join(" ");

  test.each([
    ["attention", "revoked critical high approval blocked not_tested not_run stale low"],
    ["attention?sort=-priority&limit=2", "revoked critical"],
    ["attention?state=stale", "not_run stale"],
    ["attention?mission=m1", "critical blocked"],
    ["attention?agent=coder", "high blocked not_tested"],
    ["proofs", "pay style new old green"],
    ["proofs?sort=name", "old green new pay style"],
    ["proofs?sort=time&limit=2", "pay green"],
    ["proofs?sort=-time&limit=1", "old"],
    ["proofs?state=FAILED", "pay style"],
    ["proofs?state=working", "green"],
    ["proofs?freshness=stale", "old"],
    ["proofs?severity=low", "style"],
    ["proofs?resource=web&capability=ui&mission=m1", "pay"],
    ["proofs?q=GREE", "green"],
    ["verifications?agent=coder", "reverted blocked unverified"],
    ["verifications?agent=coder&sort=-time", "unverified blocked reverted"],
    ["verifications?model=small&state=passed", "reverted"],
    ["verifications?state=waiting", "missing"],
    ["verifications?severity=critical&resource=web&capability=ui", "bad"],
    ["verifications?mission=m1", "blocked"],
    ["verifications?q=9F2C1E7", "reverted"],
    ["verifications?q=%25", "unverified"],
    ["cohorts", "risky steady coder"],
    ["cohorts?sort=rate&limit=1", "steady"],
    ["cohorts?sort=name", "coder risky steady"],
    ["cohorts?sort=time", "risky coder steady"],
    ["cohorts?level=0", "risky"],
    ["cohorts?state=awaiting_approval&freshness=fresh&model=large", "steady"],
    ["cohorts?state=insufficient_evidence&resource=api", "coder"],
    ["findings?limit=2", "critical_event proof_regression"],
    ["findings?severity=high", "rollback"],
    ["findings?agent=coder&state=active", "rollback blocked_work verification_gap"],
    ["findings?mission=m1&resource=api", "blocked_work"],
    ["findings?q=rolled", "rollback"],
    ["findings?state=resolved", ""],
    ["activity?agent=risky&sort=-time", "attempt finding.opened autonomy.decided"],
    ["activity?state=judgement", "judgement"],
    ["activity?mission=m1&state=goal", "goal"],
  ])("/%s lists: %s", async (path, expected) => {
    expect(await names(path)).toBe(expected);
  });

  test("since and until bound a list, with the + of an offset escaped or not", async () => {
    const since = shop.ago(3 * DAY).replace("Z", "+00:00");
    for (const spelled of [since, encodeURIComponent(since)])
      expect(await names(`verifications?since=${spelled}&until=${shop.ago(DAY)}`)).toBe("unverified");
  });

  test.each([
    ["", 0],
    ["severity=low", 2],
    ["agent=risky", 1],
    ["q=nothing", 2],
  ])("Attention with %j says that it hides %d critical items", async (filter, hidden) => {
    expect((await api.read(`/attention?${filter}`)).hiddenCritical).toBe(hidden);
  });

  test("Attention counts what the project filter hides", async () => {
    const quiet = await newProject();
    expect(await apiOf(quiet, "admin").read(`/attention?project=${quiet.key}`)).toMatchObject({
      items: [],
      hiddenCritical: 2,
    });
  });

  test.each(
    LISTS.flatMap(({ name, sorts }) =>
      sorts.flatMap((sort) => [`${name}?sort=${sort}`, `${name}?sort=-${sort}`]),
    ),
  )("the pages of /%s join up to the whole", async (path) => {
    const whole = await api.items(`/${path}&limit=200`);
    const first = `/${path}&limit=${Math.ceil(whole.length / 5) || 1}`;
    let page = await api.read(first);
    const paged = [...page.items];
    while (page.nextCursor) {
      page = await api.read(`${first}&cursor=${page.nextCursor}`);
      paged.push(...page.items);
    }
    expect(paged).toEqual(whole);
  });

  test.each(LISTS.map(({ name }) => name))(
    "an item of /%s says alone what it says in the list",
    async (name) => {
      for (const item of await api.items(`/${name}?limit=9`))
        expect((await api.read(`/${name}/${item.id}`)).item).toMatchObject(item);
    },
  );

  test.each([
    ["limit=201", "limit"],
    ["limit=ten", "limit"],
    ["sort=size", "sort"],
    ["state=green", "state"],
    ["state=passed&state=failed", "state"],
    ["q=%00", "q"],
    ["at=yesterday", "at"],
    ["at=2030-01-01T00:00:00Z", "at"],
    ["asOf=2026-01-01T00:00:00Z", "asOf"],
    ["at=2026-02-01T00:00:00Z&asOf=2026-01-01T00:00:00Z", "asOf"],
    ["At=2026-01-01T00:00:00Z", "At"],
    ["cursor=nonsense", "cursor"],
  ])("?%s is refused, naming %s", async (query, field) => {
    expect((await api.get(`/proofs?${query}`)).body).toMatchObject({ status: 400, field });
  });

  test("a filter that means nothing for a list is said to be ignored", async () => {
    expect((await api.read("/proofs?level=2")).ignoredFilters).toEqual(["level"]);
  });

  test("a cursor serves only its own caller, list and query, unaltered", async () => {
    const { nextCursor } = await api.read("/proofs?limit=1&state=failed");
    const [text, signature] = nextCursor.split(".");
    const altered = Buffer.from(
      Buffer.from(text, "base64url").toString().replace("failed", "passed"),
    ).toString("base64url");
    const replies = [
      await call(shop.db, shop.tokens.viewer, `/proofs?cursor=${nextCursor}`),
      await api.get(`/verifications?cursor=${nextCursor}`),
      await api.get(`/proofs?state=passed&cursor=${nextCursor}`),
      await api.get(`/proofs?cursor=${altered}.${signature}`),
    ];
    expect(replies.map(({ body }) => body.code)).toEqual(Array(4).fill("invalid_cursor"));
  });
});

test("at selects the rows, and asOf drives freshness and the end of a suppression, with no sweep", async () => {
  const shop = await newProject();
  const api = apiOf(shop);
  const start = shop.ago(HOUR);
  await shop.send(
    goal("build", { freshFor: "PT1H" }),
    proof("build", "c", "passed"),
    attempt("a", { result: "blocked" }),
  );
  await shop.act("finding.suppress", await shop.finding("blocked_work"), { until: shop.ahead(HOUR) });
  const { watermark } = (await api.read("/attention")).snapshot;
  shop.pass(2 * HOUR);

  const statuses = async (query: string) =>
    (await api.items(`/attention?${query}`)).map(({ status }) => status);
  expect(await statuses(`at=${watermark}`)).toEqual([]);
  expect(await statuses(`at=${watermark}&asOf=${shop.ago(0)}`)).toEqual(["blocked", "stale"]);
  expect(await statuses("")).toEqual(["blocked", "stale"]);
  expect(await api.read(`/proofs?at=${start}`)).toMatchObject({
    items: [],
    snapshot: { historical: true, projects: [] },
  });
});

test("acknowledged blocked work leaves Attention, until the next try is blocked too", async () => {
  const shop = await newProject();
  await shop.send(attempt("a", { result: "blocked" }));
  await shop.act("finding.acknowledge", await shop.finding("blocked_work"));
  expect(await apiOf(shop).items("/attention")).toEqual([]);
  await shop.send(attempt("b", { result: "blocked", workItem: "a", try: 2 }));
  expect(await apiOf(shop).items("/attention")).toMatchObject([{ section: "blocked" }]);
});
