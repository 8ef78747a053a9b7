import { expect, test } from "vitest";
import { receive } from "@/server/intake/evidence/receive";
import { DAY, SECOND } from "@/server/lib/time";
import { examine } from "@/server/maintenance/doctor";
import { apiOf, type Json } from "@/test/api";
import { retractRecord, stateOf } from "@/test/ledger";
import { type TestProject, useProjects } from "@/test/project";
import {
  attempt,
  goal,
  judgement,
  proof,
  type Sendable,
  stamped,
  verification,
  verified,
} from "@/test/records";

const newProject = useProjects();

const codes = ({ reasons }: Json) => reasons.map(({ code }: Json) => code);
const item = ({ id }: { id: string }) => ({ id, revision: 1 });
const importInto = (shop: TestProject, id: string, ...records: Sendable[]) =>
  receive(shop.db, shop.callers.verifier, stamped(records, shop.key, shop.pass(SECOND)), {
    id,
    label: "a file",
  });

test("a retracted record is excluded from now on, and past views are unchanged", async () => {
  const shop = await newProject();
  await shop.send(verified(3), attempt("wrong", { result: "failed" }));
  const api = apiOf(shop);
  const at = `at=${shop.ago(0)}`;
  const past = async () => [await api.read(`/cohorts?${at}`), await api.read(`/activity?${at}`)];
  const before = await past();

  expect(await retractRecord(shop, "wrong")).toMatchObject({ state: "confirmed" });
  expect(await api.items("/cohorts")).toMatchObject([
    { allTime: { included: 3, failed: 0, excluded: { retracted: 1 } } },
  ]);
  expect((await api.items("/activity?state=attempt&q=wrong")).map(codes)).toEqual([["record_retracted"]]);
  expect(await past()).toEqual(before);
  expect(codes(await retractRecord(shop, "wrong"))).toEqual(["no_change"]);
});

test("a retraction resolves a finding, and never lifts a revoke", async () => {
  const shop = await newProject();
  await shop.send(verified(10), attempt("bad", { critical: true }));
  await retractRecord(shop, "bad");
  expect(await shop.openFindings()).toEqual([]);
  expect(await shop.admit(1)).toMatchObject({ decision: "deny", reasons: ["revoked"] });
});

test("a retracted verification, judgement or proof stops counting against its attempt", async () => {
  const shop = await newProject();
  await shop.send(
    goal("build"),
    proof("build", "c0", "passed"),
    attempt("a1", { commit: "c1" }),
    verification("a1"),
  );
  const mistakes = [
    verification("a1", "failed", { round: 2 }),
    judgement("a1", "rejected"),
    proof("build", "c1", "failed", { parent: "c0" }),
  ];
  for (const mistake of mistakes) {
    await shop.send(mistake);
    expect((await shop.cohort()).allTime).toMatchObject({ passed: 0, failed: 1 });
    await retractRecord(shop, mistake.id);
    expect((await shop.cohort()).allTime).toMatchObject({ passed: 1, failed: 0 });
  }
  expect(await shop.openFindings()).toEqual([]);
});

test("the preview of an import's retraction changes nothing, and says what the action then does", async () => {
  const [shop, other] = [await newProject(), await newProject()];
  await shop.send(verified(2), goal("build", { title: "The build" }), proof("build", "c0", "passed"));
  await importInto(shop, "imp", verified(3, "failed"), proof("build", "c1", "failed"));
  await importInto(other, "imp", verified(1));
  const api = apiOf(shop);
  const entry = (await shop.entries("proof")).at(-1)!;
  const [state, ledger] = [await stateOf(shop.db, shop.key), await shop.entries()];

  expect(await api.read(`/activity/${entry.id}/retraction?action=import.retract`)).toMatchObject({
    refused: null,
    records: 7,
    types: { attempt: 3, verification: 3, proof: 1 },
    changes: [
      { name: "coder · small · api", before: "2 of 5 passed, level 1", after: "2 of 2 passed, level 1" },
      { name: "The build", before: "failed", after: "passed" },
      { name: "The goal “The build” is failing", before: "active", after: "resolved" },
    ],
  });
  expect([await stateOf(shop.db, shop.key), await shop.entries()]).toEqual([state, ledger]);

  expect(codes(await shop.act("import.retract", item(entry), { records: 6 }))).toEqual(["import_changed"]);
  expect(await shop.act("import.retract", item(entry), { records: 7 })).toMatchObject({ state: "confirmed" });
  expect((await shop.cohort()).allTime).toMatchObject({ passed: 2, failed: 0, excluded: { retracted: 3 } });
  expect(await shop.openFindings()).toEqual([]);
  expect((await other.cohort()).allTime).toMatchObject({ passed: 1 });
});

test("an import of every kind of subject leaves nothing in Attention once it is retracted", async () => {
  const shop = await newProject();
  await importInto(
    shop,
    "all",
    goal("build"),
    proof("build", "c1", "failed"),
    proof("undefined", "c1", "failed"),
    attempt("a1", { result: "blocked", commit: "c1" }),
    judgement("a1", "rolled_back"),
    verification("waiting"),
    { type: "source", id: "s1", name: "CI", state: "unavailable" },
  );
  const api = apiOf(shop);
  expect((await api.items("/attention")).length).toBeGreaterThan(2);
  await shop.act("import.retract", item((await shop.entries("goal"))[0]!));
  await shop.sweep(10 * DAY);
  expect(await api.items("/attention")).toEqual([]);
  expect(
    (await examine(shop.db, shop.callers.admin, shop.key)).filter(({ state }) => state === "failed"),
  ).toEqual([]);
});

test("only an operator retracts, and only a record", async () => {
  const [shop, other] = [await newProject(), await newProject()];
  await shop.send(verified(1));
  const [record, decision] = [
    (await shop.entries("attempt"))[0]!,
    (await shop.entries("autonomy.decided"))[0]!,
  ];
  expect(codes(await shop.as("verifier").act("evidence.retract", item(record)))).toEqual(["role_too_low"]);
  expect(codes(await shop.act("evidence.retract", item(decision)))).toEqual(["not_a_record"]);
  expect(codes(await shop.act("import.retract", item(record)))).toEqual(["not_imported"]);
  await expect(shop.act("evidence.retract", item(record), { reason: " " })).rejects.toThrow(/say why/);
  await expect(other.act("evidence.retract", item(record))).rejects.toThrow(/no such subject/);
  expect((await apiOf(shop, "verifier").get(`/activity/${record.id}/retraction`)).status).toBe(403);
  expect((await apiOf(other).get(`/activity/${record.id}/retraction`)).status).toBe(404);
});
