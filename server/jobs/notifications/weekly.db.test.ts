import { expect, onTestFinished, test } from "vitest";
import { drain } from "@/server/jobs/worker";
import { DAY, HOUR } from "@/server/lib/time";
import { listen } from "@/test/loopback";
import { useProjects } from "@/test/project";
import { attempt, judgement, verified } from "@/test/records";
import { deliverNext } from "./notify";
import { addWebhook, removeWebhook } from "./webhooks";
import { queueReports } from "./weekly";

const newProject = useProjects();
const WEEKLY = { cadence: "0 9 * * 1", zone: "Europe/Berlin" };

test("the report comes on its schedule, once, to those who asked, and each begins where the last ended", async () => {
  const shop = await newProject();
  const got = { standard: [], slack: [], silent: [] };
  const { url } = await listen((request, response) => {
    got[request.url.slice(1)].push(JSON.parse(request.body));
    response.writeHead(204).end();
  });
  for (const name of Object.keys(got)) {
    const format = name === "slack" ? "slack" : "standard";
    const given = {
      project: shop.key,
      url: `${url}/${name}`,
      format,
      weekly: name === "silent" ? null : WEEKLY,
    };
    const { id } = await addWebhook(shop.db, shop.callers.admin, given, "https://workbench.example");
    onTestFinished(() => removeWebhook(shop.db, shop.callers.admin, id));
  }
  const pass = async (span: number) => {
    shop.pass(span);
    await Promise.all([queueReports(shop.db), queueReports(shop.db)]);
    await drain(() => deliverNext(shop.db));
  };

  // It is Monday, 2 March, just after 10 in Berlin.
  await shop.send(
    verified(12, "passed", { costUsd: 0.5 }),
    attempt("undone", { title: "<!channel> *Hi* | [x](y)" }),
  );
  await shop.send(judgement("undone", "rolled_back"));
  await pass(6 * DAY);
  expect(got.standard).toEqual([]);
  await pass(DAY);
  await pass(HOUR);
  const [{ type, timestamp, data }] = got.standard;
  expect([type, timestamp, got.standard.length]).toEqual(["report.weekly", "2026-03-09T08:00:00.000000Z", 1]);
  expect(data.overview.total.changes).toBe(13);
  expect(data.markdown).toContain("What did it cost? At least $6.00. For 12 of 13 changes.");
  expect(data.markdown).toContain("- \\<!channel> \\*Hi\\* \\| \\[x\\](y)");
  expect(data.url).toMatch(/^https:\/\/workbench.example\/overview\?project=.*&at=/);

  const texts = got.slack[0].blocks.flatMap(({ text }) => text ?? []);
  expect(new Set(texts.map((text) => text.type))).toEqual(new Set(["plain_text"]));
  expect(texts.map(({ text }) => text).join("\n")).toMatch(
    /Passed verification: 12 of 13.*&lt;!channel&gt;/s,
  );

  // Three weeks without a worker bring one report. The clocks have changed in its week.
  await pass(21 * DAY);
  expect(got.standard.slice(1).map((each) => each.data.overview.period)).toEqual([
    { since: "2026-03-23T08:00:00.000000Z", until: "2026-03-30T06:59:59.999999Z", zone: "Europe/Berlin" },
  ]);
  expect(got.silent).toEqual([]);
});
