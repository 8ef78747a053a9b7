import { expect, test } from "vitest";
import { DAY } from "@/server/lib/time";
import { apiOf, type Json } from "@/test/api";
import { useProjects } from "@/test/project";
import { attempt, goal, proof, verified } from "@/test/records";

const newProject = useProjects();

const codes = ({ reasons }: Json) => reasons.map(({ code }: Json) => code);

test("when an old failure's payload expires, every count is unchanged and its rows say that it is gone", async () => {
  const [shop, other] = [await newProject(), await newProject()];
  const failure = attempt("old", { result: "failed", payload: "An old log" });
  await other.send(failure);
  await shop.send(verified(3), failure, goal("build"), proof("build", "c1", "failed", { payload: "Output" }));
  const [api, then] = [apiOf(shop), shop.ago(0)];
  await apiOf(shop, "admin").request("PUT", `/projects/${shop.key}/retention`, { payloadDays: 7 });
  await shop.sweep(7 * DAY);
  await shop.send(attempt("new", { payload: "A new log" }));
  expect(await api.items("/retention")).toMatchObject([{ payloadDays: 7, kept: 3, expired: 0 }]);
  const counts = async () =>
    (await api.items("/cohorts")).map(({ window, allTime, autonomy }) => [window, allTime, autonomy.ceiling]);
  const before = await counts();

  await shop.sweep(DAY);
  await other.sweep();
  await shop.sweep();
  expect(await counts()).toEqual(before);
  expect(await api.items("/retention")).toMatchObject([{ kept: 1, keptBytes: 9, expired: 2 }]);
  expect(await apiOf(other).items("/retention")).toMatchObject([{ payloadDays: null, kept: 1 }]);
  expect(await api.items("/activity?state=payloads.expired")).toMatchObject([
    { title: "2 payloads expired" },
  ]);

  const [entry] = await api.items("/activity?state=attempt&q=old");
  const [row] = await api.items(`/verifications?q=old&at=${then}`);
  const { item: detail } = await api.read(`/verifications/${row.id}`);
  for (const shown of [entry, row, detail, detail.timeline[0], (await api.items("/proofs"))[0]])
    expect(codes(shown)).toContain("payload_expired");
  expect((await api.read(`/activity/${entry.id}`)).item.payload).toMatchObject({
    state: "expired",
    bytes: 10,
  });
  expect((await api.get(`/activity/${entry.id}/payload`)).status).toBe(404);
});

test("a redacted payload is gone from every entry and every instant, and stays gone when it is sent again", async () => {
  const shop = await newProject();
  await shop.send(attempt("a1", { payload: "An address" }), attempt("bare"));
  const [api, then] = [apiOf(shop), shop.ago(0)];
  const [entry, bare] = (await shop.entries("attempt")).map(({ id }) => ({ id, revision: 1 }));
  expect(codes(await shop.as("verifier").act("payload.redact", entry!))).toEqual(["role_too_low"]);
  expect(await api.read(`/activity/${entry!.id}/payload`)).toBe("An address");

  const counted = (await shop.cohort()).allTime;
  expect(await shop.act("payload.redact", entry!)).toMatchObject({ state: "confirmed" });
  expect((await shop.cohort()).allTime).toEqual(counted);
  expect(codes((await api.read(`/activity/${entry!.id}?at=${then}`)).item)).toEqual(["payload_redacted"]);
  await shop.send(attempt("a2", { payload: "An address" }));
  for (const { id } of await shop.entries("attempt"))
    expect((await api.get(`/activity/${id}/payload`)).status).toBe(404);
  expect(codes(await shop.act("payload.redact", entry!))).toEqual(["no_change"]);
  expect(codes(await shop.act("payload.redact", bare!))).toEqual(["no_payload"]);
});
